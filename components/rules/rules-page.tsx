'use client';

import { OctagonPause, Play, Plus, Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { DialogButton, DialogHost } from '@/components/batches/dialog-host';
import { StaleNotice } from '@/components/batches/stale-notice';
import { newRuleHref, ruleHref } from '@/components/links/rules';
import { useRules, useRuleSwitch } from '@/components/queries/rules';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Link } from '@/components/ui/link';
import { LoadMore } from '@/components/ui/load-more';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { formatNumber } from '@/domain/common/format';
import type { Rule, RuleSwitch } from '@/domain/rules/replies';
import { permitWritingRules } from '@/domain/rules/safety';
import { sayDeed } from '@/domain/rules/words';
import { RuleBadge } from './parts';
import { SwitchDialog } from './rule-dialog';

function Row({ rule }: { rule: Rule }): ReactNode {
  const { slug, next } = rule;
  return (
    <Tr className="relative">
      <Td className="w-full max-w-0 min-w-40 py-2">
        <p className="truncate">
          <Link
            data-row-link
            href={ruleHref(slug)}
            className="font-medium after:absolute after:inset-0"
          >
            {slug}
          </Link>{' '}
          <code className="ml-1 text-xs text-ink-muted">{rule.q}</code>
        </p>
        <p className="truncate text-xs text-ink-faint">
          {rule.statusReason ?? rule.waitsBecause ?? rule.reason}
        </p>
      </Td>
      <Td>
        <RuleBadge rule={rule} />
      </Td>
      <Td className="max-w-44 truncate max-sm:hidden">{rule.destination}</Td>
      <Td className="whitespace-nowrap text-ink-muted max-xl:hidden">{sayDeed(rule)}</Td>
      <Td className="whitespace-nowrap max-md:hidden">
        {next ? (
          <>
            {formatNumber(next.count)} <Time at={next.at} className="relative text-ink-faint" />
          </>
        ) : (
          <span className="text-ink-faint">None</span>
        )}
      </Td>
      <Td numeric className="whitespace-nowrap max-md:hidden">
        {formatNumber(rule.takenToday)}{' '}
        <span className="text-ink-faint">of {formatNumber(rule.maxPerDay)}</span>
      </Td>
    </Tr>
  );
}

function RuleTable({ rules }: { rules: Rule[] }): ReactNode {
  if (rules.length === 0) {
    return (
      <EmptyState icon={Repeat} title="No rules yet">
        A rule replays or discards a failure that you have seen before, within bounds, so that it
        wakes nobody. Choose “Do this next time” on a replay that succeeded.
      </EmptyState>
    );
  }
  return (
    <Table label="Rules">
      <thead>
        <tr>
          <Th>Rule</Th>
          <Th>Status</Th>
          <Th className="max-sm:hidden">Destination</Th>
          <Th className="max-xl:hidden">Does</Th>
          <Th className="max-md:hidden">Next</Th>
          <Th numeric className="max-md:hidden">
            In 24 h
          </Th>
        </tr>
      </thead>
      <tbody>
        {rules.map((rule) => (
          <Row key={rule.slug} rule={rule} />
        ))}
      </tbody>
    </Table>
  );
}

const START = {
  submitLabel: 'Let rules run',
  title: 'Let rules run again?',
  description: 'Each active rule takes the open items that are due, within its bounds.',
  doneText: 'Rules run again.',
};

const STOP = {
  submitLabel: 'Stop all rules',
  title: 'Stop the rules of every team?',
  description:
    'Their unfinished batches end, and their failures alert people again. Each rule keeps its own setting and approval.',
  doneText: 'All rules are stopped.',
  danger: true,
};

function SwitchButton({ all }: { all: RuleSwitch }): ReactNode {
  const text = all.stopped ? START : STOP;
  return (
    <DialogButton
      icon={all.stopped ? Play : OctagonPause}
      permission={all.can.switch}
      dialog={<SwitchDialog seen={all} optional {...text} />}
    >
      {text.submitLabel}
    </DialogButton>
  );
}

export function RulesPage(): ReactNode {
  const query = useRules();
  const all = useRuleSwitch().data;
  const permission = permitWritingRules(useMe());
  return (
    <DialogHost>
      <PageHeader
        title="Rules"
        actions={
          <>
            {all && <SwitchButton all={all} />}
            <LinkButton variant="primary" icon={Plus} href={newRuleHref()} permission={permission}>
              Add a rule
            </LinkButton>
          </>
        }
      />
      <PageBody>
        <StaleNotice query={query} />
        {all?.stopped && (
          <Callout tone="warning" title="All rules are stopped">
            {all.stopped.by.name} stopped them <Time at={all.stopped.at} />
            {all.stopped.reason ? `: ${all.stopped.reason}` : '.'}
          </Callout>
        )}
        <Card flush>
          <Loaded query={query}>{(rules) => <RuleTable rules={rules} />}</Loaded>
          <LoadMore query={query} />
        </Card>
      </PageBody>
    </DialogHost>
  );
}
