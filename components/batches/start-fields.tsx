import type { ReactNode } from 'react';
import { Switch } from '@/components/ui/checkbox';
import { useNow, useZone } from '@/components/ui/clock';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { formatInstant, formatRelative } from '@/domain/common/format';

const HOUR_MS = 3_600_000;

interface StartFieldsProps {
  /** Null to start at once. Empty while it is half typed, which must never be taken for "at once". */
  value: string | null;
  disabled: boolean;
  error: unknown;
  onChange: (value: string | null) => void;
}

/** The time is typed in the zone in which this browser shows times. */
export function StartFields({ value, disabled, error, onChange }: StartFieldsProps): ReactNode {
  const zone = useZone();
  const now = useNow();
  const nextHour = (): string => new Date(Math.ceil(now / HOUR_MS) * HOUR_MS).toISOString();

  function read(typed: string): string {
    const at = new Date(zone === 'utc' ? `${typed}Z` : typed);
    return typed === '' || Number.isNaN(at.getTime()) ? '' : at.toISOString();
  }

  const at = Date.parse(value ?? '');
  const help =
    at > now
      ? `That is ${formatRelative(at, now)}. The items are held until then.`
      : 'That time has passed, so there is no wait.';
  return (
    <>
      <Switch
        label="Start at a set time"
        checked={value !== null}
        disabled={disabled}
        onCheckedChange={(checked) => onChange(checked ? nextHour() : null)}
      />
      {value !== null && (
        <Field
          label={`Start, in ${zone === 'utc' ? 'UTC' : 'local time'}`}
          name="pace.startAt"
          error={value === '' ? 'Give a date and a time' : error}
          help={value && help}
        >
          <Input
            key={zone}
            type="datetime-local"
            disabled={disabled}
            defaultValue={value && formatInstant(value, zone).slice(0, 16).replace(' ', 'T')}
            onChange={(event) => onChange(read(event.target.value))}
          />
        </Field>
      )}
    </>
  );
}
