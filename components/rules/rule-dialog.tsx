'use client';

import type { ReactNode } from 'react';
import { api, isRefusal } from '@/components/api/client';
import { DecisionDialog, type DecisionText } from '@/components/batches/decision-dialog';
import { useRule, useRuleSwitch, useRuleWrite } from '@/components/queries/rules';
import { refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { tellRuleSince } from '@/domain/rules/news';
import type { Rule, RuleSwitch } from '@/domain/rules/replies';

interface RuleDialogProps extends DecisionText {
  /** The rule as it was when the dialog opened. */
  seen: Rule;
  command: 'approve' | 'reject' | 'enable' | 'disable';
  body?: object;
}

const LOOK_AGAIN = refused('Close this to see how it stands now.');

/** Confirms one decision about a rule. */
export function RuleDialog({ seen, command, body, ...text }: RuleDialogProps): ReactNode {
  const { data: rule = seen, error } = useRule(seen.slug);
  const write = useRuleWrite((reason: string | undefined) =>
    api.post(`/rules/${seen.slug}/${command}`, { ...body, reason }),
  );
  const news = tellRuleSince(seen, rule);

  /** Nobody lets a rule act on terms that they have not read, and no change keeps them from stopping it. */
  function permit(): Permission {
    if (isRefusal(error)) return refused('The rule was removed, or you can no longer see it.');
    const stops = command === 'reject' || command === 'disable';
    if (stops ? rule.enabled !== seen.enabled : news.length > 0) return LOOK_AGAIN;
    return rule.can[command === 'approve' || command === 'reject' ? command : 'change'];
  }

  return (
    <DecisionDialog {...text} {...{ write, news }} permission={permit()} send={write.mutateAsync} />
  );
}

/** Confirms stopping all rules, or letting them run if they were `seen` stopped. */
export function SwitchDialog({ seen, ...text }: DecisionText & { seen: RuleSwitch }): ReactNode {
  const { stopped, can } = useRuleSwitch().data ?? seen;
  const write = useRuleWrite((reason: string | undefined) =>
    api.post(seen.stopped ? '/rules/start' : '/rules/stop', { reason }),
  );
  const hasChanged = stopped?.at !== seen.stopped?.at;
  const change = stopped ? `${stopped.by.name} stopped all rules.` : 'Rules run again.';
  return (
    <DecisionDialog
      {...text}
      write={write}
      news={hasChanged ? [change] : []}
      permission={hasChanged ? LOOK_AGAIN : can.switch}
      send={write.mutateAsync}
    />
  );
}
