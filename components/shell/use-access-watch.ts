import { useQueryClient, type Query, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { forgetPageData } from '@/components/api/page-data';
import { isMeQuery } from '@/components/api/use-me';
import { losesAbility } from '@/domain/access/abilities';
import type { Me } from '@/domain/access/replies';

export const ACCESS_CHECK_MS = 5000;

function endsReveal(before: Me, after: Me): boolean {
  const isLive = ({ of, id }: Me['reveals'][number]): boolean =>
    after.reveals.some((reveal) => reveal.of === of && reveal.id === id);
  return !before.reveals.every(isLive);
}

function isList({ state: { data } }: Query): boolean {
  return typeof data === 'object' && data !== null && 'pageParams' in data;
}

/**
 * Takes from every page what its reader may not see any more, so that no page has to look out for
 * that. The number is a key for the pages: it changes when they must forget their own state too.
 */
export function useAccessWatch(query: UseQueryResult<Me>): number {
  const { data: me, dataUpdatedAt, errorUpdatedAt } = query;
  const client = useQueryClient();
  const known = useRef(me);
  const [generation, setGeneration] = useState(0);
  // A server that cannot be reached cannot say that a reveal has run out.
  const lapsed = me?.reveals.filter(({ endsInMs }) => dataUpdatedAt + endsInMs < errorUpdatedAt);
  const lapsedCount = lapsed?.length ?? 0;

  useEffect(() => {
    const before = known.current;
    known.current = me;
    if (!before || !me) return;
    const isOther = (one: Query): boolean => !isMeQuery(one);

    function readAgain(predicate: (one: Query) => boolean): void {
      forgetPageData();
      client.removeQueries({ type: 'inactive', predicate });
      void client.invalidateQueries({ predicate });
    }

    if (lapsedCount > 0 || me.id !== before.id || losesAbility(before, me)) {
      forgetPageData();
      void client.resetQueries({ predicate: isOther });
      setGeneration((old) => old + 1);
    } else if (me.accessVersion !== before.accessVersion || me.roles !== before.roles) {
      readAgain(isOther);
    } else if (endsReveal(before, me)) {
      // A reveal reaches no list, and a list's rows should not move under their reader.
      readAgain((one) => isOther(one) && !isList(one));
    }
  }, [client, me, lapsedCount]);

  return generation;
}
