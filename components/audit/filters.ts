import { parseAsString, useQueryStates } from 'nuqs';

/** Kept as text and judged by the API, so that a bad filter is an error and never no filter. */
const PARSERS = {
  actor: parseAsString,
  action: parseAsString,
  destination: parseAsString,
  sensitivity: parseAsString,
  batchId: parseAsString,
  deadLetterId: parseAsString,
  eventId: parseAsString,
  after: parseAsString,
  before: parseAsString,
};

export type Filters = Record<keyof typeof PARSERS, string | null>;
/** Null clears them all. */
export type SetFilters = (filters: Partial<Filters> | null) => unknown;

export function useFilters(): [Filters, SetFilters] {
  return useQueryStates(PARSERS, { history: 'push' });
}

export function isFiltered(filters: Filters): boolean {
  return Object.values(filters).some((value) => value !== null);
}
