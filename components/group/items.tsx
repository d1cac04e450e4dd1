import { ArrowRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { usePaged } from '@/components/api/use-paged';
import { ItemState } from '@/components/dead-letter/item-state';
import { deadLetterHref, deadLettersHref } from '@/components/links/dead-letters';
import { REFRESH_MS } from '@/components/queries/groups';
import { LinkButton } from '@/components/ui/button';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { formatNumber } from '@/domain/common/format';
import { UNFINISHED } from '@/domain/events/dead-letter';
import type { DeadLetter } from '@/domain/events/replies';
import type { Group } from '@/domain/triage/group-replies';

const SHOWN = 10;

/** A first look, which follows arrivals except while the pointer or the focus is on it. */
export function GroupItems({ group }: { group: Group }): ReactNode {
  const unfinished = group.openCount + group.heldCount;
  const q = unfinished > 0 ? `group:${group.id} ${UNFINISHED}` : `group:${group.id}`;
  const query = usePaged<DeadLetter>(
    ['group-items'],
    '/dead-letters',
    { q, limit: SHOWN },
    { refetchInterval: REFRESH_MS },
  );
  const [still, setStill] = useState<DeadLetter[]>();
  const shown = still?.map((item) => query.data?.find(({ id }) => id === item.id) ?? item);
  const hold = (): void => setStill(still ?? query.data);
  return (
    <Section
      title="Latest items"
      actions={
        <LinkButton size="sm" icon={ArrowRight} href={deadLettersHref(q)}>
          List all {formatNumber(unfinished || group.totalCount)}
        </LinkButton>
      }
    >
      <Card
        flush
        onPointerEnter={hold}
        onFocus={hold}
        onPointerLeave={({ currentTarget }) =>
          currentTarget.matches(':focus-within') || setStill(undefined)
        }
        onBlur={({ currentTarget, relatedTarget }) =>
          currentTarget.matches(':hover') ||
          currentTarget.contains(relatedTarget) ||
          setStill(undefined)
        }
      >
        <Loaded query={query}>
          {(items) => (
            <Table label="Latest items">
              <thead>
                <tr>
                  <Th>Event</Th>
                  <Th className="max-sm:hidden">Type</Th>
                  <Th numeric className="max-sm:hidden">
                    Attempts
                  </Th>
                  <Th numeric>Latest</Th>
                  <Th>State</Th>
                </tr>
              </thead>
              <tbody>
                {(shown ?? items).map((item) => (
                  <Tr key={item.id} className="text-ink-muted">
                    <Td className="max-w-64">
                      <Link
                        data-row-link
                        href={deadLetterHref(item.id)}
                        className="block truncate font-mono text-xs leading-6 text-ink hover:underline"
                      >
                        <ExactText>{item.event.id}</ExactText>
                      </Link>
                    </Td>
                    <Td className="max-w-48 truncate font-mono text-xs max-sm:hidden">
                      {item.event.type}
                    </Td>
                    <Td numeric className="max-sm:hidden">
                      {formatNumber(item.attemptCount)}
                    </Td>
                    <Td numeric>
                      <Time at={item.lastAttemptAt} />
                    </Td>
                    <Td>
                      <ItemState item={item} />
                    </Td>
                  </Tr>
                ))}
              </tbody>
            </Table>
          )}
        </Loaded>
      </Card>
    </Section>
  );
}
