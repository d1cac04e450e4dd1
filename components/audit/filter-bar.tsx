'use client';

import type { ReactNode } from 'react';
import { useDestinations } from '@/components/queries/destinations';
import { Chosen, FilterRow, Instant, Typed, type FilterProps } from '@/components/ui/filters';
import { AUDIT_ACTIONS } from '@/domain/audit/record';
import { SENSITIVITIES, SENSITIVITY_LABEL } from '@/domain/destinations/delivery-policy';
import { isFiltered, type Filters, type SetFilters } from './filters';

function nameAction(action: string): string {
  return action.replace(/[._]/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

const ACTIONS = AUDIT_ACTIONS.map((value) => ({ value, label: nameAction(value) }));
const LEVELS = SENSITIVITIES.map((value) => ({ value, label: SENSITIVITY_LABEL[value] }));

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
    <FilterRow filtered={isFiltered(filters)} onClear={() => void setFilters(null)}>
      <Typed label="Person" placeholder="Email" className="flex-1 basis-36" {...bind('actor')} />
      <Chosen label="Action" options={ACTIONS} {...bind('action')} />
      <Chosen
        label="Destination"
        options={destinations.map(({ slug }) => ({ value: slug, label: slug }))}
        {...bind('destination')}
      />
      <Chosen label="Sensitivity" options={LEVELS} {...bind('sensitivity')} />
      <Typed
        label="Event id"
        placeholder="Exact id"
        className="flex-1 basis-32"
        {...bind('eventId')}
      />
      <Typed label="Batch" placeholder="Number" className="basis-20" {...bind('batchId')} />
      <Typed
        label="Dead letter"
        placeholder="Number"
        className="basis-20"
        {...bind('deadLetterId')}
      />
      {/* The two ends of the range wrap together. */}
      <div className="flex gap-2 max-sm:contents">
        <Instant label="From" {...bind('after')} />
        <Instant label="Before" {...bind('before')} />
      </div>
    </FilterRow>
  );
}
