import { useQueries } from '@tanstack/react-query';
import { useMe } from '@/components/api/use-me';
import { deadLetterQuery } from '@/components/queries/dead-letter';
import { useSettled } from '@/components/ui/use-settled';

/** A pointer or a key that only passes over a row fetches nothing. */
const INTENT_MS = 50;

/**
 * Holds the details of the items that may be opened next. It leaves out their bodies, since reading
 * one is audited, and any item that is revealed, which should be in memory only while it is shown.
 */
export function ReadAhead({ ids }: { ids: string[] }): null {
  const { reveals } = useMe();
  const settled = useSettled(ids.join(), INTENT_MS).split(',');
  const isRevealed = (id: string): boolean =>
    reveals.some((reveal) => reveal.of === 'dead_letter' && reveal.id === id);
  useQueries({ queries: settled.filter((id) => !isRevealed(id)).map(deadLetterQuery) });
  return null;
}
