'use client';

import clsx from 'clsx';
import { useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Checkbox } from '@/components/ui/checkbox';
import { Input } from '@/components/ui/input';
import { Card } from '@/components/ui/section';
import { Td, Th, Tr } from '@/components/ui/table';
import { Segmented } from '@/components/ui/tabs';
import type { Discovery } from '@/domain/brokers/replies';
import { formatNumber, plural } from '@/domain/common/format';
import type { CollectorFormState } from './form-values';
import { tickRows, toPickerRows, type PickerRow } from './picker-rows';

function Row({ row, onTick }: { row: PickerRow; onTick: (isTicked: boolean) => void }): ReactNode {
  const { name, depth, role, remark, otherCollector, isTicked } = row;
  const isRisky = role === 'in_use' && isTicked;
  return (
    <Tr>
      <Td className="w-0 pr-0">
        <Checkbox
          aria-label={name}
          checked={isTicked}
          disabled={otherCollector !== null && !isTicked}
          onCheckedChange={(checked) => onTick(checked === true)}
        />
      </Td>
      <Td>
        <div className="flex flex-wrap items-center gap-x-2.5">
          <span className={clsx('font-mono wrap-anywhere', otherCollector && 'text-ink-faint')}>
            {name}
          </span>
          {otherCollector && <Badge>Collected</Badge>}
          {!otherCollector && role === 'in_use' && <Badge tone="warning">In use</Badge>}
          <span className={clsx('text-xs', isRisky ? 'text-warning' : 'text-ink-faint')}>
            {remark}
          </span>
        </div>
      </Td>
      <Td numeric className={clsx(!depth && 'text-ink-faint')}>
        {depth === null ? 'Unknown' : formatNumber(depth)}
      </Td>
    </Tr>
  );
}

function describeChosen(rows: PickerRow[], noun: string): string {
  const chosen = rows.filter(({ isTicked }) => isTicked);
  const depth = chosen.reduce((sum, row) => sum + (row.depth ?? 0), 0);
  const usedCount = chosen.filter(({ role }) => role === 'in_use').length;
  if (chosen.length === 0) return `No ${noun} would be read.`;
  const used = usedCount > 0 ? ` ${formatNumber(usedCount)} of them may be in use.` : '';
  return `${plural(chosen.length, noun)} will be read, with ${plural(depth, 'message')} waiting.${used}`;
}

interface Props {
  form: CollectorFormState;
  found: Discovery;
  noun: string;
}

export function QueuePicker({ form: { values, set }, found, noun }: Props): ReactNode {
  const [search, setSearch] = useState('');
  const [chosenView, setView] = useState<'likely' | 'all' | null>(null);
  const rows = toPickerRows(found.queues, values);
  const likely = rows.filter(({ isLikely }) => isLikely);
  const isPattern = values.reads === 'pattern';
  // Ticking a queue makes it likely, and must not hide the rest.
  const [startsWithAll] = useState(likely.length === 0);
  const view = chosenView ?? (startsWithAll && !isPattern ? 'all' : 'likely');
  const wanted = search.trim().toLowerCase();
  const shown = (view === 'all' ? rows : likely).filter(({ name }) =>
    name.toLowerCase().includes(wanted),
  );
  // A queue that may be someone's is only ever ticked by itself.
  const isSafe = (row: PickerRow): boolean =>
    isPattern ? row.isByPattern : !row.otherCollector && row.role !== 'in_use';
  const safe = shown.filter(isSafe);
  const ticked = shown.filter(({ isTicked }) => isTicked);
  const isAll = ticked.length > 0 && safe.every(({ isTicked }) => isTicked);
  const likelyLabel = `${isPattern ? 'Matching' : 'Dead letters'} ${formatNumber(likely.length)}`;

  return (
    <Card flush>
      <div className="flex flex-wrap items-center gap-2 p-2">
        <div className="min-w-40 flex-1">
          <Input
            type="search"
            aria-label={`Search the ${noun}s`}
            placeholder="Search"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
        </div>
        <Segmented
          label="Show"
          value={view}
          onChange={setView}
          options={[
            { value: 'likely', label: likelyLabel },
            { value: 'all', label: `All ${formatNumber(rows.length)}` },
          ]}
        />
      </div>
      <div
        role="group"
        aria-label={`Found ${noun}s`}
        tabIndex={0}
        className="relative max-h-96 overflow-y-auto border-t -outline-offset-2"
      >
        <table className="w-full text-left">
          <thead className="sticky top-0 z-10 bg-surface">
            <tr>
              <Th className="pr-0">
                <Checkbox
                  aria-label="Select all"
                  disabled={safe.length + ticked.length === 0}
                  checked={isAll || (ticked.length > 0 && 'indeterminate')}
                  onCheckedChange={() => set(tickRows(values, isAll ? ticked : safe, !isAll))}
                />
              </Th>
              <Th className="capitalize">{noun}</Th>
              <Th numeric>Waiting</Th>
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <Row key={row.name} row={row} onTick={(is) => set(tickRows(values, [row], is))} />
            ))}
          </tbody>
        </table>
        {shown.length === 0 && <p className="border-t p-3 text-ink-faint">No {noun} matches.</p>}
      </div>
      <p role="status" className="border-t bg-sunken px-3 py-2">
        {describeChosen(rows, noun)}
        {found.total > rows.length &&
          ` Only ${formatNumber(rows.length)} of ${formatNumber(found.total)} are listed. A pattern narrows the search.`}
      </p>
    </Card>
  );
}
