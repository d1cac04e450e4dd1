import { ArrowRight, Pencil, Send } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { correctManyHref, deadLettersHref } from '@/components/links/dead-letters';
import { credentialsHref, destinationHref } from '@/components/links/destinations';
import { useDestinations } from '@/components/queries/destinations';
import { groupQuery } from '@/components/queries/groups';
import { Button, LinkButton } from '@/components/ui/button';
import { describeNextStep } from '@/domain/causes/next-step';
import type { Group } from '@/domain/triage/group-replies';
import { kindOf } from './kinds';
import type { GroupActions } from './use-group-actions';

interface NextStepProps {
  group: Group;
  actions: GroupActions;
  /** On the group's own page it is the main button, and shows its key. */
  primary?: boolean;
}

/** The action that is the group's next step, unless that step is on another page. */
export function nextActionOf(group: Group): 'replay' | 'correct' | null {
  if (group.replayRefusal) return null;
  const kind = kindOf(group);
  if (kind === 'temporary' || kind === 'repaired') return 'replay';
  return kind === 'contract' ? 'correct' : null;
}

type Look = Pick<ComponentProps<typeof LinkButton>, 'variant' | 'size'>;

/** For a group whose destination can take no replay, whatever its category. */
function DestinationStep({ group, look }: { group: Group; look: Look }): ReactNode {
  const destination = useDestinations().data?.find(({ slug }) => slug === group.destination);
  if (destination?.unroutedFrom) {
    return (
      <LinkButton icon={ArrowRight} href={deadLettersHref(groupQuery(group))} {...look}>
        Choose what to move
      </LinkButton>
    );
  }
  return (
    <LinkButton
      icon={ArrowRight}
      href={destinationHref(group.destination)}
      permission={destination?.can.configure}
      {...look}
    >
      {destination?.archivedAt ? 'Restore' : 'Complete'} the destination
    </LinkButton>
  );
}

function nextPageOf(group: Group): string {
  if (group.category === 'authentication') return credentialsHref(group.destination);
  if (group.category === 'configuration') return destinationHref(group.destination);
  return deadLettersHref(groupQuery(group));
}

export function NextStep({ group, actions, primary }: NextStepProps): ReactNode {
  const look = {
    ...(primary ? ({ variant: 'primary' } as const) : ({ size: 'sm' } as const)),
    children: describeNextStep(group),
  };
  if (group.replayRefusal) return <DestinationStep group={group} look={look} />;
  if (nextActionOf(group) === 'replay') {
    return (
      <Button icon={Send} shortcut={primary ? 'r' : undefined} {...look} {...actions.replay} />
    );
  }
  if (nextActionOf(group) === 'correct') {
    return (
      <LinkButton
        icon={Pencil}
        shortcut={primary ? 'e' : undefined}
        href={correctManyHref({ q: groupQuery(group) })}
        permission={actions.correct.permission}
        {...look}
      />
    );
  }
  return <LinkButton icon={ArrowRight} href={nextPageOf(group)} {...look} />;
}
