'use client';

import { Check, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { DialogButton } from '@/components/batches/dialog-host';
import { ruleHref } from '@/components/links/rules';
import { Callout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { Link } from '@/components/ui/link';
import { Card } from '@/components/ui/section';
import type { Rule } from '@/domain/rules/replies';
import { APPROVAL_DAYS } from '@/domain/rules/timing';
import { describeBounds, sayDeed } from '@/domain/rules/words';
import { StoredLookBack } from './look-back';
import { RuleReason, RuleTerms } from './parts';
import { RuleDialog } from './rule-dialog';

const SPANS = [7, APPROVAL_DAYS.usual, APPROVAL_DAYS.most];

function ApproveDialog({ seen, label }: { seen: Rule; label: string }): ReactNode {
  const { slug, termsHash } = seen;
  const [days, setDays] = useState(APPROVAL_DAYS.usual);
  return (
    <RuleDialog
      seen={seen}
      command="approve"
      body={{ termsHash, days }}
      title={`Approve the rule ${slug}?`}
      description={`${sayDeed(seen)}. ${describeBounds(seen)}. Any change voids your approval.`}
      doneText={`${slug} was approved.`}
      submitLabel={label}
      optional
    >
      <Field label="Lasts for" className="mb-4">
        <Select value={days} onChange={(event) => setDays(Number(event.target.value))}>
          {SPANS.map((span) => (
            <option key={span} value={span}>
              {span} days
            </option>
          ))}
        </Select>
      </Field>
    </RuleDialog>
  );
}

export function RuleDecision({ rule, shortcut }: { rule: Rule; shortcut?: string }): ReactNode {
  const { slug, can } = rule;
  const isRenewal = rule.approval.given !== null;
  const [no, yes] = isRenewal ? (['Revoke', 'Renew'] as const) : (['Reject', 'Approve'] as const);
  return (
    <div className="flex gap-2">
      <DialogButton
        icon={X}
        permission={can.reject}
        dialog={
          <RuleDialog
            seen={rule}
            command="reject"
            title={`Reject the rule ${slug}?`}
            description={`It is turned off, and ${rule.author.name} sees your reason.`}
            doneText={`${slug} was rejected.`}
            submitLabel={no}
            danger
          />
        }
      >
        {no}
      </DialogButton>
      <DialogButton
        icon={Check}
        variant={isRenewal ? 'secondary' : 'primary'}
        shortcut={shortcut}
        permission={can.approve}
        dialog={<ApproveDialog seen={rule} label={yes} />}
      >
        {yes}
      </DialogButton>
    </div>
  );
}

/** Everything that an owner needs in order to decide on a rule. */
export function RuleRequest({ rule }: { rule: Rule }): ReactNode {
  const { approve, change } = rule.can;
  return (
    <Card flush role="article" aria-label={`Rule ${rule.slug}`}>
      <div className="flex flex-col gap-4 p-4">
        <h3 className="text-base font-semibold wrap-anywhere">
          <Link data-row-link href={ruleHref(rule.slug)} className="hover:underline">
            The rule {rule.slug}, at {rule.destination}
          </Link>
        </h3>
        {rule.statusReason && <Callout title="It was approved before">{rule.statusReason}</Callout>}
        <RuleReason rule={rule} />
        <RuleTerms rule={rule} />
        {change.allowed && <StoredLookBack rule={rule} />}
      </div>
      <div className="flex flex-wrap items-center justify-end gap-2 border-t bg-sunken p-4">
        <p className="min-w-0 flex-1 basis-56 text-ink-muted">
          {approve.allowed
            ? 'It does nothing until an owner approves it.'
            : (rule.approval.blocked ?? approve.reason)}
        </p>
        <RuleDecision rule={rule} />
      </div>
    </Card>
  );
}
