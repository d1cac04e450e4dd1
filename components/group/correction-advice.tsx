import { Send } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { StartBatchDialog } from '@/components/dead-letter/keys';
import { deadLettersHref } from '@/components/links/dead-letters';
import { useSummary } from '@/components/queries/dead-letters';
import { groupScope } from '@/components/queries/groups';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import type { Permission } from '@/domain/access/replies';
import { formatNumber } from '@/domain/common/format';
import type { Group } from '@/domain/triage/group-replies';

interface CorrectionAdviceProps {
  group: Group;
  mayReplay: Permission;
}

/** For a group of contract faults: its corrected items can go, and the others cannot yet. */
export function CorrectionAdvice({ group, mayReplay }: CorrectionAdviceProps): ReactNode {
  const q = `${groupScope(group)} state:open is:corrected`;
  const { total = 0, capped } = useSummary(q).data ?? {};
  const [replaying, setReplaying] = useState(false);
  const count = formatNumber(total, capped);
  const replay = (
    <Button icon={Send} permission={mayReplay} onClick={() => setReplaying(true)}>
      Replay {count} corrected
    </Button>
  );
  return (
    <>
      {total > 0 && (
        <Callout tone="accent" action={replay}>
          <Link href={deadLettersHref(q)} className="link">
            {count} of its open items
          </Link>{' '}
          {total === 1 ? 'has' : 'have'} been corrected.
        </Callout>
      )}
      {total < group.openCount && !capped && (
        <Callout tone="warning" title="An unchanged replay will fail">
          {total > 0 ? 'The other' : 'These'} events are not what the receiver takes. Correct them
          first, unless the receiver has changed.
        </Callout>
      )}
      {replaying && (
        <StartBatchDialog
          action="replay"
          selection={{ q }}
          count={capped ? undefined : total}
          named={`What is corrected and open in the group “${group.title}”`}
          open
          onOpenChange={setReplaying}
        />
      )}
    </>
  );
}
