import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Command } from 'cmdk';
import { Bookmark, Braces, FileUp, Settings, Webhook } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, useEffectEvent, useState, type KeyboardEvent, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { deadLettersHref } from '@/components/links/dead-letters';
import { endpointHref } from '@/components/links/endpoints';
import { IMPORT_HREF } from '@/components/links/files';
import { pinTimes } from '@/components/list/filter';
import { useEndpoints } from '@/components/queries/endpoints';
import { useViews } from '@/components/queries/views';
import { SETTINGS_PAGES } from '@/components/settings/pages';
import { ErrorCallout } from '@/components/ui/callout';
import { ExactText } from '@/components/ui/exact-text';
import { Input } from '@/components/ui/input';
import { useSettled } from '@/components/ui/use-settled';
import { MAX_SEARCH_LENGTH } from '@/domain/common/limits';
import type { SearchResults } from '@/domain/triage/search';
import { readOwnLink, toSections, type Choice, type Section } from './palette-choices';
import { placesFor } from './places';

const MAX_PLACES = 12;
const SEARCH_AFTER_MS = 100;

/** What the browser knows without asking. */
function usePlaces(text: string): Choice[] {
  // Fixed while the palette is open, since a choice is known by its address.
  const [openedAt] = useState(() => new Date());
  const known: Choice[] = [
    ...placesFor(useMe()).map(({ path, href = path, label, icon }) => ({ href, label, icon })),
    { href: IMPORT_HREF, label: 'Import a file', hint: 'Dead letters', icon: FileUp },
    { href: '/reference', label: 'API reference', icon: Braces },
    ...(useViews().data ?? []).map(({ name, q, team }) => ({
      href: deadLettersHref(pinTimes(q, openedAt)),
      label: name,
      hint: team ? `View of ${team}` : 'My view',
      icon: Bookmark,
    })),
    ...(useEndpoints().data ?? []).map(({ slug }) => ({
      href: endpointHref(slug),
      label: slug,
      hint: 'Endpoint',
      icon: Webhook,
    })),
    ...SETTINGS_PAGES.map(({ href, label }) => ({ href, label, hint: 'Settings', icon: Settings })),
  ];
  const words = text.toLowerCase().split(/\s+/);
  const matching = known.filter(({ label, hint = '' }) =>
    words.every((word) => `${label} ${hint}`.toLowerCase().includes(word)),
  );
  return [...(text ? readOwnLink(text, location.origin) : []), ...matching.slice(0, MAX_PLACES)];
}

/** The last answer stays on screen while the next is awaited. */
function useSearch(text: string): { found: Section[]; isStale: boolean; error: Error | null } {
  const asked = useSettled(text, SEARCH_AFTER_MS);
  const { data, error, isPending, isPlaceholderData } = useQuery({
    queryKey: ['search', asked],
    queryFn: async ({ signal }) => {
      const query = { text: asked.slice(0, MAX_SEARCH_LENGTH) };
      return toSections(await api.get<SearchResults>('/search', query, signal), asked);
    },
    enabled: asked !== '',
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (text === '') return { found: [], isStale: false, error: null };
  return { found: data ?? [], isStale: asked !== text || isPending || isPlaceholderData, error };
}

function Row({ label, detail, hint, icon: Icon }: Choice): ReactNode {
  return (
    <>
      <Icon aria-hidden className="size-3.5 shrink-0 text-ink-faint" />
      <span className="min-w-0 flex-1 truncate">
        <ExactText>{label}</ExactText>{' '}
        <span className="ml-1 text-ink-muted">
          <ExactText>{detail}</ExactText>
        </span>
      </span>{' '}
      <span className="max-w-1/3 truncate text-xs text-ink-muted">{hint}</span>
    </>
  );
}

function keyOf({ heading }: Section, { href, label }: Choice): string {
  return encodeURIComponent(`${heading} ${href} ${label.toWellFormed()}`);
}

/** Goes to a page, or to whatever a pasted id, value, number, name or link means. */
export function Palette({ onDone }: { onDone: () => void }): ReactNode {
  const router = useRouter();
  const [typed, setTyped] = useState('');
  const [chosen, setChosen] = useState<string>();
  const [isEntered, setEntered] = useState(false);
  const text = typed.trim();
  const places = usePlaces(text);
  const { found, isStale, error } = useSearch(text);
  const sections = [{ heading: 'Go to', choices: places }, ...found].filter(
    ({ choices }) => choices.length > 0,
  );
  const keys = sections.flatMap((section) => section.choices.map((one) => keyOf(section, one)));
  const first = sections[0]?.choices[0];

  function open({ href }: Choice): void {
    router.push(href);
    onDone();
  }

  // Enter straight after a paste means the best match for that text, and not for the text before it.
  const isAwaited = isStale && places.length === 0;
  function holdEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing || !isAwaited) return;
    event.preventDefault();
    setEntered(true);
  }
  const openFirst = useEffectEvent(() => first && open(first));
  useEffect(() => {
    if (isEntered && !isAwaited) openFirst();
  }, [isEntered, isAwaited]);

  function type(value: string): void {
    setTyped(value);
    setChosen(undefined);
    setEntered(false);
  }

  return (
    <Command
      label="Go to"
      shouldFilter={false}
      loop
      vimBindings={false}
      value={keys.find((key) => key === chosen) ?? keys[0] ?? ''}
      // Only a move by the person is kept, so that a better match takes the selection when it comes.
      onValueChange={(key) => setChosen(key === keys[0] ? undefined : key)}
      onKeyDown={holdEnter}
    >
      <Command.Input asChild value={typed} onValueChange={type}>
        <Input placeholder="An event id, an order number, a cause, #12, a link or a page" />
      </Command.Input>
      <Command.List
        aria-busy={isStale}
        className="-mx-2 mt-1 -mb-2 max-h-[60dvh] scroll-py-8 overflow-y-auto"
      >
        {sections.map((section) => (
          <Command.Group
            key={section.heading}
            heading={
              <span className="block px-2 pt-2.5 pb-1 text-xs font-medium text-ink-faint">
                {section.heading}
              </span>
            }
            value={section.heading}
          >
            {section.choices.map((choice) => (
              <Command.Item
                key={keyOf(section, choice)}
                value={keyOf(section, choice)}
                onSelect={() => open(choice)}
                className="flex h-8 cursor-pointer items-center gap-2.5 rounded-md px-2 aria-selected:bg-selected"
              >
                <Row {...choice} />
              </Command.Item>
            ))}
          </Command.Group>
        ))}
      </Command.List>
      <p role="status" className="text-ink-faint not-empty:mt-5">
        {!first && isStale && 'Searching…'}
        {!first &&
          !isStale &&
          !error &&
          'Nothing that you can see matches. Hidden values are not searched, and a received event is found by its whole id.'}
      </p>
      <ErrorCallout error={error} className="mt-4" />
    </Command>
  );
}
