import { EyeOff, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { collectorHref } from '@/components/links/collectors';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Time } from '@/components/ui/time';
import { can } from '@/domain/access/abilities';
import { isLost } from '@/domain/brokers/queue-status';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { CollectorStatus } from '@/domain/brokers/replies';
import { plural } from '@/domain/common/format';

const MOST_NAMED = 3;

function describeTrouble(collector: CollectorStatus): { state: string; text: ReactNode } {
  const { kind, health, unseen, lastContactAt, queueStatuses } = collector;
  if (health === 'incomplete') return { state: 'cannot see some failures', text: unseen?.text };
  const { label, discovery } = BROKER_KINDS[kind];
  const lost = queueStatuses.filter(isLost).map(({ name }) => name);
  const isPartial = queueStatuses.some((queue) => !isLost(queue) && !queue.passedOver);
  const noun = discovery?.noun ?? 'queue';
  if (isPartial && lost.length === 0)
    return { state: 'cannot follow its pattern', text: `New ${noun}s are not being taken up.` };
  if (isPartial) {
    const named = `${lost.slice(0, MOST_NAMED).join(', ')}${lost.length > MOST_NAMED ? ' and more' : ''}`;
    const text = `The dead letters in ${named} are not reaching Nixie.`;
    return { state: `cannot read ${plural(lost.length, noun)}`, text };
  }
  const text = (
    <>
      Its {label} dead letters are not reaching Nixie. Last contact:{' '}
      {lastContactAt ? <Time at={lastContactAt} /> : 'never'}.
    </>
  );
  return { state: 'is out of contact', text };
}

export function TroubleNotice({ collector }: { collector: CollectorStatus }): ReactNode {
  const { slug, name, team, health } = collector;
  const { state, text } = describeTrouble(collector);
  const href = can(useMe(), 'configure', team)
    ? collectorHref(slug)
    : `/collector-health?slugs=${slug}`;
  return (
    <Callout
      tone="warning"
      icon={health === 'incomplete' ? EyeOff : Unplug}
      title={`The collector ${name} ${state}`}
      action={
        <LinkButton size="sm" href={href}>
          See why<span className="sr-only"> for {name}</span>
        </LinkButton>
      }
    >
      {text}
    </Callout>
  );
}
