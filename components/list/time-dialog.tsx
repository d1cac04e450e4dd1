import { useState, type FormEvent, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Instant } from '@/components/ui/filters';
import { Select } from '@/components/ui/input';
import { resolveInstant, type TimeBasis } from '@/domain/queries/times';
import { BASES, type TimeRange } from './time-range';

interface TimeDialogProps {
  range: TimeRange;
  onApply: (range: TimeRange) => void;
  onClose: () => void;
}

function resolveRange({ basis, from, to }: TimeRange): TimeRange {
  const resolve = (value: string | null): string | null =>
    value && resolveInstant(value, new Date()).toISOString();
  return { basis, from: resolve(from), to: resolve(to) };
}

export function TimeDialog({ range: initial, onApply, onClose }: TimeDialogProps): ReactNode {
  const [range, setRange] = useState(() => resolveRange(initial));
  const { basis, from, to } = range;
  const isBackwards = from !== null && to !== null && from >= to;

  function submit(event: FormEvent): void {
    event.preventDefault();
    if (isBackwards) return;
    onApply(range);
    onClose();
  }

  return (
    <Dialog
      open
      onOpenChange={onClose}
      title="Choose a range of time"
      description="Leave either end empty to keep it open."
    >
      <form onSubmit={submit}>
        <div className="flex flex-wrap gap-3 *:grow">
          <Instant label="From" value={from} onChange={(at) => setRange({ ...range, from: at })} />
          <Instant label="To" value={to} onChange={(at) => setRange({ ...range, to: at })} />
          <Field label="Time to filter by" className="w-full">
            <Select
              value={basis}
              onChange={({ target }) => setRange({ ...range, basis: target.value as TimeBasis })}
            >
              {BASES.map(({ value, label }) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </Select>
          </Field>
        </div>
        {isBackwards && (
          <Callout tone="danger" className="mt-3">
            The range must end after it starts.
          </Callout>
        )}
        <DialogFooter>
          <Button type="submit" variant="primary">
            Apply
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
