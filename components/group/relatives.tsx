import type { ReactNode } from 'react';
import { groupHref } from '@/components/links/dead-letters';
import { useGroupUnmerge } from '@/components/queries/group';
import { Button } from '@/components/ui/button';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { toast } from '@/components/ui/toast';
import { CATEGORY_TEXT } from '@/domain/causes/category';
import { formatNumber } from '@/domain/common/format';
import type { GroupDetail } from '@/domain/triage/group-replies';

type Props = { group: GroupDetail };

export function Parts({ group }: Props): ReactNode {
  if (group.parts.length === 0) return null;
  return (
    <Section title="Split into">
      <Card flush>
        <ul className="divide-y">
          {group.parts.map(({ id, title, openCount }) => (
            <li key={id}>
              <Link href={groupHref(id)} className="flex gap-3 px-3 py-2 hover:bg-hover">
                <span className="min-w-0 flex-1 wrap-anywhere">
                  <ExactText>{title}</ExactText>
                </span>{' '}
                <span className="whitespace-nowrap text-ink-faint">
                  <b className="font-medium text-ink">{formatNumber(openCount)}</b> open
                </span>
              </Link>
            </li>
          ))}
        </ul>
      </Card>
    </Section>
  );
}

/** Where people have overruled Nixie's reading of a group. */
export function Overrulings({ group }: Props): ReactNode {
  const { readCategory, splitFromId, mergedIds } = group;
  const { mutate, isPending } = useGroupUnmerge(group.id);
  if (!readCategory && !splitFromId && mergedIds.length === 0) return null;
  return (
    <Section title="Regrouped by hand">
      <ul className="flex flex-col gap-1.5 text-ink-muted">
        {readCategory && <li>Nixie read its category as {CATEGORY_TEXT[readCategory].label}.</li>}
        {splitFromId && (
          <li>
            It was split from{' '}
            <Link href={groupHref(splitFromId)} className="link">
              group {splitFromId}
            </Link>
            .
          </li>
        )}
        {mergedIds.map((id) => (
          <li key={id} className="flex items-center justify-between gap-2">
            Group {id} was merged into it.
            <Button
              size="sm"
              busy={isPending}
              permission={group.can.regroup}
              onClick={() => mutate(id, { onError: ({ message }) => toast.error(message) })}
            >
              Unmerge
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
