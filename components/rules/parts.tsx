import { Hourglass, Power, Repeat, Stamp, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { StepList } from '@/components/correct-many/step-list';
import { deadLettersHref } from '@/components/links/dead-letters';
import { Badge } from '@/components/ui/badge';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import type { Tone } from '@/components/ui/tone';
import { MASK } from '@/domain/masking/policy';
import type { Rule } from '@/domain/rules/replies';
import type { RuleStatus } from '@/domain/rules/rule';
import {
  describeBounds,
  describeRulePace,
  describeWaits,
  hasTurnedItselfOff,
  RULE_STATUS_LABEL,
  sayDeed,
} from '@/domain/rules/words';

const LOOK: Record<RuleStatus, { tone: Tone; icon: LucideIcon }> = {
  active: { tone: 'success', icon: Repeat },
  awaiting_approval: { tone: 'warning', icon: Stamp },
  off: { tone: 'neutral', icon: Power },
};

export function RuleBadge({ rule }: { rule: Rule }): ReactNode {
  if (rule.waitsBecause)
    return (
      <Badge tone="warning" icon={Hourglass}>
        Waiting
      </Badge>
    );
  if (hasTurnedItselfOff(rule))
    return (
      <Badge tone="danger" icon={Power}>
        Turned itself off
      </Badge>
    );
  return <Badge {...LOOK[rule.status]}>{RULE_STATUS_LABEL[rule.status]}</Badge>;
}

/** With a link to its open matches, unless a mask stands in for one of its values. */
function Query({ rule: { destination, owner, q } }: { rule: Rule }): ReactNode {
  if (q.includes(MASK)) return <code className="text-xs">{q}</code>;
  const href = deadLettersHref(`destination:${destination} owner:${owner} state:open ${q}`);
  return (
    <Link href={href} className="link font-mono text-xs">
      {q}
    </Link>
  );
}

/** All that an approval binds. */
export function RuleTerms({ rule }: { rule: Rule }): ReactNode {
  const { given, required } = rule.approval;
  return (
    <DescriptionList className="max-sm:gap-x-3">
      <Description term="Destination">
        {rule.destination} <span className="text-ink-faint">· team {rule.owner}</span>
      </Description>
      <Description term="Takes">
        <Query rule={rule} />
      </Description>
      <Description term="Does">{sayDeed(rule)}</Description>
      {rule.steps && (
        <Description term="Correction">
          <StepList steps={rule.steps} />
        </Description>
      )}
      <Description term="When">{describeWaits(rule)}</Description>
      <Description term="Bounds">{describeBounds(rule)}</Description>
      {rule.action === 'replay' && <Description term="Pace">{describeRulePace(rule)}</Description>}
      <Description term="Author">{rule.author.name}</Description>
      <Description term="Approval">
        {given ? (
          <>
            By {given.by.name} <Time at={given.at} />. It expires <Time at={given.expiresAt} />.
          </>
        ) : required ? (
          'An owner must give it'
        ) : (
          'None is needed'
        )}
      </Description>
    </DescriptionList>
  );
}

export function RuleReason({ rule }: { rule: Rule }): ReactNode {
  return (
    <blockquote className="border-l-2 border-line-strong pl-3 wrap-anywhere whitespace-pre-wrap">
      {rule.reason}
    </blockquote>
  );
}
