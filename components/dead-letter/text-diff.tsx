import clsx from 'clsx';
import { diffWordsWithSpace, structuredPatch } from 'diff';
import { useMemo, type ReactNode } from 'react';
import { ExactText } from '@/components/ui/exact-text';
import { plural } from '@/domain/common/format';

interface Line {
  sign: string;
  text: string;
  /** The line that this one replaces, or that replaces it. */
  other?: string;
}

const MAX_LINES = 2000;
const LIMITS = { maxEditLength: MAX_LINES, timeout: 1000 };
const TONES: Record<string, string> = { '-': 'bg-danger/8', '+': 'bg-success/8' };

function pairLines(written: string[]): Line[] {
  const lines: Line[] = written.map((line) => ({ sign: line.charAt(0), text: line.slice(1) }));
  let removed: Line[] = [];
  for (const line of lines) {
    if (line.sign === '-') removed.push(line);
    if (line.sign === ' ') removed = [];
    const partner = line.sign === '+' && removed.shift();
    if (partner) [line.other, partner.other] = [partner.text, line.text];
  }
  return lines;
}

/** Null when the texts have too little in common to be compared quickly. */
function compare(before: string, after: string): Line[] | null {
  const patch = structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', {
    context: 3,
    ...LIMITS,
  });
  if (!patch) return null;
  return patch.hunks.flatMap(({ lines }, index) => [
    ...(index > 0 ? [{ sign: '⋯', text: '' }] : []),
    ...pairLines(lines),
  ]);
}

function Words({ sign, text, other }: Line): ReactNode {
  if (sign !== '-' && sign !== '+') return <ExactText>{text}</ExactText>;
  const Tag = sign === '-' ? 'del' : 'ins';
  const parts =
    other === undefined ? undefined : diffWordsWithSpace(other, text, { maxEditLength: 40 });
  const strong = clsx('rounded-xs', sign === '-' ? 'bg-danger/25' : 'bg-success/25');
  return (
    <Tag className="no-underline">
      {(parts ?? [{ value: text, added: false, removed: false }])
        .filter(({ removed }) => !removed)
        .map(({ value, added }, index) => (
          <span key={index} className={clsx(added && strong)}>
            <ExactText>{value}</ExactText>
          </span>
        ))}
    </Tag>
  );
}

/** The lines that differ between two texts, with the changed words marked. */
export function TextDiff({
  label,
  before,
  after,
}: {
  label: string;
  before: string;
  after: string;
}): ReactNode {
  const lines = useMemo(() => compare(before, after), [before, after]);
  if (!lines)
    return <p className="text-warning">{label}: too much has changed to show line by line.</p>;
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className="max-h-96 overflow-y-auto rounded-md border bg-sunken py-1.5 font-mono text-xs leading-5"
    >
      {lines.slice(0, MAX_LINES).map((line, index) => (
        <div key={index} className={clsx('flex pr-3', TONES[line.sign] ?? 'text-ink-muted')}>
          <span className="w-6 shrink-0 text-center text-ink-muted select-none">{line.sign}</span>
          <span className="min-w-0 whitespace-pre-wrap wrap-anywhere">
            <Words {...line} />
          </span>
        </div>
      ))}
      {lines.length > MAX_LINES && (
        <p className="px-6 font-sans text-warning">
          {plural(lines.length - MAX_LINES, 'more line')} not shown
        </p>
      )}
    </div>
  );
}
