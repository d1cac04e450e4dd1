import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import type { EventFilters } from '@/components/links/events';
import { useDestinations } from '@/components/queries/destinations';
import { useEndpoints } from '@/components/queries/endpoints';
import { Chosen, FilterRow, Instant, Typed, type FilterProps } from '@/components/ui/filters';
import { EVENT_STATES } from '@/domain/events/event-state';
import { EVENT_STATE_LOOK } from './state';

/** Kept as text and judged by the API, so that a bad filter is an error and never no filter. */
const PARSERS = {
  endpoint: parseAsString,
  destination: parseAsString,
  id: parseAsString,
  type: parseAsString,
  state: parseAsString,
  after: parseAsString,
  before: parseAsString,
};
const STATES = EVENT_STATES.map((value) => ({ value, label: EVENT_STATE_LOOK[value].label }));

export function useEventFilters(): [EventFilters, (edit: Partial<EventFilters> | null) => unknown] {
  return useQueryStates(PARSERS, { history: 'push' });
}

export function isFiltered(filters: EventFilters): boolean {
  return Object.values(filters).some((value) => value !== null);
}

function toOptions(things: { slug: string }[] = []): { value: string; label: string }[] {
  return things.map(({ slug }) => ({ value: slug, label: slug }));
}

export function FilterBar(): ReactNode {
  const [filters, setFilters] = useEventFilters();
  const bind = (name: keyof EventFilters): Omit<FilterProps, 'label'> => ({
    value: filters[name],
    onChange: (value) => void setFilters({ [name]: value }),
  });
  return (
    <FilterRow filtered={isFiltered(filters)} onClear={() => void setFilters(null)}>
      <Typed label="Event id" placeholder="Exact id" className="flex-2 basis-48" {...bind('id')} />
      <Typed label="Type" placeholder="Exact type" className="flex-1 basis-36" {...bind('type')} />
      <Chosen label="Endpoint" options={toOptions(useEndpoints().data)} {...bind('endpoint')} />
      <Chosen
        label="Destination"
        options={toOptions(useDestinations().data)}
        {...bind('destination')}
      />
      <Chosen label="State" options={STATES} {...bind('state')} />
      <Instant label="From" {...bind('after')} />
      <Instant label="Before" {...bind('before')} />
    </FilterRow>
  );
}
