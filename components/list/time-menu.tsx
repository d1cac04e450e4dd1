import { CalendarRange } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Menu, MenuChoice, MenuItem, MenuSeparator } from '@/components/ui/menu';
import { onDemand } from '@/components/ui/on-demand';
import type { TimeBasis } from '@/domain/queries/times';
import { triggerFor, type FilterProps } from './facets';
import { BASES, readRange, withRange } from './time-range';

const TimeDialog = onDemand(async () => (await import('./time-dialog')).TimeDialog);

const SPANS = [
  { value: '', label: 'Any time' },
  { value: '1h', label: 'Last hour' },
  { value: '24h', label: 'Last 24 hours' },
  { value: '7d', label: 'Last 7 days' },
];

interface TimeMenuProps extends FilterProps {
  /** The span that each instant was chosen as. */
  spans: Record<string, string>;
}

export function TimeMenu({ q, spans, onChange }: TimeMenuProps): ReactNode {
  const [preferred, setPreferred] = useState<TimeBasis>('latest');
  const [isTyping, setTyping] = useState(false);
  const range = readRange(q, preferred);
  const { basis, from, to } = range;
  const isSet = from !== null || to !== null;

  function chooseBasis(next: TimeBasis): void {
    setPreferred(next);
    if (isSet) onChange(withRange(q, { ...range, basis: next }));
  }

  return (
    <>
      <Menu trigger={triggerFor('Time', isSet)}>
        <MenuChoice
          label="Span"
          value={to ?? spans[from ?? ''] ?? from ?? ''}
          options={SPANS}
          onChange={(span) => onChange(withRange(q, { basis, from: span || null, to: null }))}
        />
        <MenuItem icon={CalendarRange} onSelect={() => setTyping(true)}>
          From and to…
        </MenuItem>
        <MenuSeparator />
        <p aria-hidden className="px-2 py-1 text-xs text-ink-faint">
          Time to filter by
        </p>
        <MenuChoice
          label="Time to filter by"
          value={basis}
          options={BASES}
          onChange={chooseBasis}
          staysOpen
        />
      </Menu>
      {isTyping && (
        <TimeDialog
          range={range}
          onApply={(next) => onChange(withRange(q, next))}
          onClose={() => setTyping(false)}
        />
      )}
    </>
  );
}
