'use client';

import { X } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { useDestinations } from '@/components/destinations/queries';
import { Button } from '@/components/ui/button';
import { useZone } from '@/components/ui/clock';
import { Field } from '@/components/ui/field';
import { formatInstant } from '@/components/ui/format';
import { Input, Select } from '@/components/ui/input';
import { AUDIT_ACTIONS } from '@/domain/audit';
import { SENSITIVITIES, SENSITIVITY_LABEL } from '@/domain/delivery-policy';
import { isFiltered, type Filters, type SetFilters } from './filters';

function nameAction(action: string): string {
  return action.replace(/[._]/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

const ACTIONS = AUDIT_ACTIONS.map((value) => ({ value, label: nameAction(value) }));
const LEVELS = SENSITIVITIES.map((value) => ({ value, label: SENSITIVITY_LABEL[value] }));

interface FilterProps {
  label: string;
  value: string | null;
  onChange: (value: string | null) => void;
}

/** Applies on Enter or on leaving the box, so that half a value is never sent. */
function Typed({
  label,
  value,
  onChange,
  className,
  ...rest
}: FilterProps & Omit<ComponentProps<'input'>, 'value' | 'onChange'>): ReactNode {
  function apply(input: HTMLInputElement): void {
    const typed = input.value.trim() || null;
    if (typed !== value && input.validity.valid) onChange(typed);
  }
  return (
    <Field label={label} className={className}>
      <Input
        // Follows the URL without remounting, which would take the focus away.
        ref={(input) => {
          if (input && input !== document.activeElement) input.value = value ?? '';
        }}
        onBlur={(event) => apply(event.currentTarget)}
        onKeyDown={(event) => event.key === 'Enter' && apply(event.currentTarget)}
        {...rest}
      />
    </Field>
  );
}

function Chosen({
  label,
  value,
  onChange,
  options,
}: FilterProps & { options: { value: string; label: string }[] }): ReactNode {
  const unlisted = value !== null && !options.some((option) => option.value === value);
  return (
    <Field label={label} className="flex-1 basis-28">
      <Select value={value ?? ''} onChange={(event) => onChange(event.target.value || null)}>
        <option value="">Any</option>
        {unlisted && <option>{value}</option>}
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** Typed in the chosen zone, and kept in the URL as an absolute instant. */
function Instant({ label, value, onChange }: FilterProps): ReactNode {
  const zone = useZone();
  const known = value !== null && !Number.isNaN(Date.parse(value));
  return (
    <Typed
      type="datetime-local"
      max="9999-12-31T23:59"
      label={`${label} (${zone === 'utc' ? 'UTC' : 'local'})`}
      className="shrink-0 basis-48"
      value={known ? formatInstant(value, zone).slice(0, 16).replace(' ', 'T') : null}
      onChange={(typed) =>
        onChange(typed && new Date(zone === 'utc' ? `${typed}Z` : typed).toISOString())
      }
    />
  );
}

interface FilterBarProps {
  filters: Filters;
  setFilters: SetFilters;
}

export function FilterBar({ filters, setFilters }: FilterBarProps): ReactNode {
  const destinations = useDestinations().data ?? [];
  const bind = (name: keyof Filters): Omit<FilterProps, 'label'> => ({
    value: filters[name],
    onChange: (value) => void setFilters({ [name]: value }),
  });
  return (
    <div
      role="search"
      aria-label="Filters"
      className="grid grid-cols-2 flex-wrap items-end gap-2 sm:flex [&_label]:text-xs [&_label]:text-ink-faint"
    >
      <Typed label="Person" placeholder="Email" className="flex-1 basis-36" {...bind('actor')} />
      <Chosen label="Action" options={ACTIONS} {...bind('action')} />
      <Chosen
        label="Destination"
        options={destinations.map(({ slug }) => ({ value: slug, label: slug }))}
        {...bind('destination')}
      />
      <Chosen label="Sensitivity" options={LEVELS} {...bind('sensitivity')} />
      <Typed label="Batch" placeholder="Id" className="basis-16" {...bind('batchId')} />
      <Typed label="Dead letter" placeholder="Id" className="basis-20" {...bind('deadLetterId')} />
      <Instant label="From" {...bind('after')} />
      <Instant label="Before" {...bind('before')} />
      {isFiltered(filters) && (
        <Button
          variant="ghost"
          icon={X}
          aria-label="Clear filters"
          onClick={() => void setFilters(null)}
        />
      )}
    </div>
  );
}
