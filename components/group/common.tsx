import { Split } from 'lucide-react';
import type { ReactNode } from 'react';
import { deadLettersHref } from '@/components/links/dead-letters';
import { useGroupSplit } from '@/components/queries/group';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { toast } from '@/components/ui/toast';
import { plural } from '@/domain/common/format';
import type { CommonField, GroupDetail, GroupSample } from '@/domain/triage/group-replies';
import { spreadScope } from './shape';

/** Never rounded to all or none, which would be a stronger claim. */
function percent(share: number): string {
  return `${Math.min(Math.max(Math.round(share * 100), 1), 99)}%`;
}

function Finding({ group, finding }: { group: GroupDetail; finding: CommonField }): ReactNode {
  const { field, value, share, shareElsewhere, q } = finding;
  const { mutate, isPending } = useGroupSplit(group.id);
  const name = <code className="text-xs font-medium">{field}</code>;
  return (
    <li className="flex items-center gap-3 px-3 py-1.5">
      <Link
        href={deadLettersHref(`${spreadScope(group)} ${q}`)}
        className="min-w-0 flex-1 py-1 wrap-anywhere hover:underline"
      >
        <b className="font-semibold">{share === 1 ? 'All' : percent(share)}</b>{' '}
        {value === null ? (
          <>lack {name}</>
        ) : (
          <>
            have {name} = <code className="text-xs font-medium text-accent">{value || '""'}</code>
          </>
        )}
        <span className="text-ink-faint">
          , against {shareElsewhere === 0 ? 'none' : percent(shareElsewhere)} elsewhere
        </span>
      </Link>
      {share < 1 && (
        <Button
          size="sm"
          icon={Split}
          busy={isPending}
          permission={group.can.regroup}
          onClick={() =>
            mutate(
              { field, value },
              {
                onSuccess: () => toast.success('These items now have a group of their own'),
                onError: ({ message }) => toast.error(message),
              },
            )
          }
        >
          Split off
        </Button>
      )}
    </li>
  );
}

/** Shows nothing when nothing stands out. */
export function InCommon({
  group,
  common,
}: {
  group: GroupDetail;
  common: GroupSample['common'] | undefined;
}): ReactNode {
  if (!common?.findings.length) return null;
  return (
    <Section
      title="What these have in common"
      description={`The latest ${plural(common.size, 'item')} here, compared with ${plural(common.othersSize, 'other')} at ${group.destination}.`}
    >
      <Card flush>
        <ul className="divide-y">
          {common.findings.map((finding) => (
            <Finding key={finding.q} group={group} finding={finding} />
          ))}
        </ul>
      </Card>
    </Section>
  );
}
