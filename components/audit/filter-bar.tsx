'use client';

import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useDestinations } from '@/components/destinations/queries';
import { Button } from '@/components/ui/button';
import { useZone } from '@/components/ui/clock';
import { Chosen, FilterRow, Typed, type FilterProps } from '@/components/ui/filters';
import { formatInstant } from '@/components/ui/format';
import { AUDIT_ACTIONS } from '@/domain/audit';
import { SENSITIVITIES, SENSITIVITY_LABEL } from '@/domain/delivery-policy';
import { isFiltered, type Filters, type SetFilters } from './filters';

function nameAction(action: string): string {
  return action.replace(/[._]/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

const ACTIONS = AUDIT_ACTIONS.map((value) => ({ value, label: nameAction(value) }));
const LEVELS = SENSITIVITIES.map((value) => ({ value, label: SENSITIVITY_LABEL[value] }));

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
    <FilterRow>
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
    </FilterRow>
  );
}
