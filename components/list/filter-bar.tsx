import { Search, X } from 'lucide-react';
import { useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useFields, useSummary } from '@/components/queries/dead-letters';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/input';
import { Kbd } from '@/components/ui/kbd';
import { moduleOnDemand } from '@/components/ui/on-demand';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { findMistake } from './filter';
import type { Suggestion } from './suggestions';

const { useModule: useSuggester } = moduleOnDemand(() => import('./suggestions'));

export const MISTAKE_ID = 'filter-mistake';

/** The text of `q`, with suggestions. Enter applies it, mistakes and all, so none is ever ignored. */
export function FilterBar({
  q,
  onChange,
}: {
  q: string;
  onChange: (q: string) => void;
}): ReactNode {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState<string | null>(null);
  const [caret, setCaret] = useState(0);
  const [suggesting, setSuggesting] = useState(false);
  const [active, setActive] = useState(-1);
  const text = draft ?? q;
  const facets = useSummary('', { enabled: suggesting }).data?.facets;
  const typed = text.slice(0, caret);
  const suggester = useSuggester(suggesting);
  const { before: scope = '', word = '' } = suggester?.splitTyped(typed) ?? {};
  const fields = useFields(findMistake(scope) ? '' : scope.trim(), suggesting && word !== '').data;
  const suggestions =
    suggesting && suggester ? suggester.suggestFor(typed, { facets, fields: fields?.items }) : [];
  const wrong = findMistake(q) !== null;

  function edit(before: string, after = ''): void {
    flushSync(() => {
      setDraft(before + after);
      setCaret(before.length);
      setActive(-1);
    });
    input.current?.focus();
    input.current?.setSelectionRange(before.length, before.length);
  }

  function take({ completed }: Suggestion): void {
    edit(completed, text.slice(caret).replace(/^\S*/, ''));
  }

  function apply(next: string): void {
    if (next.trim() !== q) onChange(next.trim());
    setDraft(null);
    setSuggesting(false);
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    const chosen = suggestions[active];
    const count = suggestions.length;
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'ArrowDown' && count > 0) setActive((active + 1) % count);
    else if (event.key === 'ArrowUp' && count > 0)
      setActive((Math.max(active, 0) + count - 1) % count);
    else if ((event.key === 'Enter' || event.key === 'Tab') && chosen) take(chosen);
    else if (event.key === 'Enter') {
      apply(text);
      if (!findMistake(text)) event.currentTarget.blur();
    } else if (event.key === 'Escape') {
      flushSync(() => setDraft(null));
      event.currentTarget.blur();
    } else return;
    event.preventDefault();
  }

  useHotkeys({ '/': () => edit(text ? `${text.trimEnd()} ` : '') });

  return (
    <div role="search" className="relative min-w-0 flex-1 basis-48">
      <Search
        aria-hidden
        className="pointer-events-none absolute top-2.25 left-2.5 size-3.5 text-ink-faint"
      />
      <Input
        ref={input}
        role="combobox"
        aria-label="Filter"
        aria-autocomplete="list"
        aria-expanded={suggestions.length > 0}
        aria-controls={id}
        aria-activedescendant={suggestions[active] && `${id}-${active}`}
        aria-invalid={wrong}
        aria-describedby={wrong ? MISTAKE_ID : undefined}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        placeholder="Search, or filter with category:, destination:, body.field:, after:…"
        className="px-8 font-mono text-xs placeholder:font-sans placeholder:text-sm"
        value={text}
        onChange={({ target }) => {
          setDraft(target.value);
          setCaret(target.selectionStart ?? 0);
          setActive(-1);
          setSuggesting(true);
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart ?? 0)}
        onFocus={() => setSuggesting(true)}
        onBlur={() => {
          // Going to another window, to copy an id, must not lose what was typed.
          if (!document.hasFocus()) return;
          // Text left in the box must not differ from the filter that the rows obey.
          setDraft(null);
          setSuggesting(false);
          setActive(-1);
        }}
        onKeyDown={onKeyDown}
      />
      <span className="absolute inset-y-0 right-1 flex w-6.5 items-center justify-center text-ink-faint">
        {text ? (
          <Button
            size="sm"
            variant="ghost"
            icon={X}
            aria-label="Clear the filter"
            onClick={() => apply('')}
          />
        ) : (
          <Kbd>/</Kbd>
        )}
      </span>
      <ul
        id={id}
        role="listbox"
        aria-label="Suggestions"
        hidden={suggestions.length === 0}
        className="overlay absolute top-9 w-full max-w-md p-1"
      >
        {suggestions.map((suggestion, index) => (
          <li
            key={suggestion.label}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => take(suggestion)}
            className="flex h-7 cursor-pointer items-center justify-between gap-4 rounded-md px-2 text-xs hover:bg-hover aria-selected:bg-selected"
          >
            <span className="max-w-full shrink-0 truncate font-mono">{suggestion.label}</span>
            <span className="truncate text-ink-faint">{suggestion.hint}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
