'use client';

import { Pencil, Power, Trash2 } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { BatchTable } from '@/components/batches/batches-page';
import { DialogButton, DialogHost } from '@/components/batches/dialog-host';
import { StaleNotice } from '@/components/batches/stale-notice';
import { ruleHref, RULES_HREF } from '@/components/links/rules';
import { useBatches } from '@/components/queries/batches';
import { useRule, useRuleWrite } from '@/components/queries/rules';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { Fact } from '@/components/ui/facts';
import { LoadMore } from '@/components/ui/load-more';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card, Section } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { formatNumber, plural } from '@/domain/common/format';
import type { Rule } from '@/domain/rules/replies';
import { StoredLookBack } from './look-back';
import { RuleBadge, RuleReason, RuleTerms } from './parts';
import { RuleDecision } from './request';
import { RuleDialog } from './rule-dialog';

function RemoveButton({ rule }: { rule: Rule }): ReactNode {
  const router = useRouter();
  const [open, setOpen] = useState(false);
  const remove = useRuleWrite(() =>
    api.delete(`/rules/${rule.slug}`).then(() => router.push(RULES_HREF)),
  );
  return (
    <>
      <Button icon={Trash2} permission={rule.can.change} onClick={() => setOpen(true)}>
        Remove
      </Button>
      <Dialog
        open={open}
        onOpenChange={setOpen}
        title={`Remove the rule ${rule.slug}?`}
        description="Its unfinished batch ends. Its batches and their audit records stay."
      >
        <ErrorCallout error={remove.error} />
        <DialogFooter>
          <Button variant="danger" busy={remove.isPending} onClick={() => remove.mutate(undefined)}>
            Remove
          </Button>
        </DialogFooter>
      </Dialog>
    </>
  );
}

function Actions({ rule }: { rule: Rule }): ReactNode {
  const { slug, can } = rule;
  const isOff = rule.status === 'off';
  const label = isOff ? 'Turn on' : 'Turn off';
  return (
    <>
      <RemoveButton rule={rule} />
      <LinkButton icon={Pencil} href={`${ruleHref(slug)}/edit`} permission={can.change}>
        Edit
      </LinkButton>
      <DialogButton
        icon={Power}
        permission={can.change}
        variant={isOff ? 'primary' : 'secondary'}
        dialog={
          <RuleDialog
            seen={rule}
            command={isOff ? 'enable' : 'disable'}
            title={`${label} the rule ${slug}?`}
            description={
              isOff
                ? 'It also takes the matching items that are open now, within its bounds.'
                : 'Its unfinished batch ends, and its failures alert people again.'
            }
            doneText={`${slug} is ${isOff ? 'on' : 'off'}.`}
            submitLabel={label}
            optional
          />
        }
      >
        {label}
      </DialogButton>
    </>
  );
}

function Notice({ rule }: { rule: Rule }): ReactNode {
  const { status, statusReason, waitsBecause, approval } = rule;
  if (waitsBecause)
    return (
      <Callout tone="warning" title="It does nothing for now">
        {waitsBecause}
      </Callout>
    );
  if (status === 'off')
    return (
      <Callout tone="warning" title="It is off">
        {statusReason}
      </Callout>
    );
  if (status === 'active') return null;
  return (
    <Callout
      tone="warning"
      title="It waits for an owner’s approval"
      action={<RuleDecision rule={rule} shortcut="mod+Enter" />}
    >
      {[statusReason, approval.blocked ?? 'Until then it does nothing.'].filter(Boolean).join(' ')}
    </Callout>
  );
}

function Batches({ slug }: { slug: string }): ReactNode {
  const query = useBatches({ rule: slug, limit: 20 });
  return (
    <Section title="Its batches">
      <Card flush className="[&_table]:border-b-0">
        <Loaded query={query} rows={2}>
          {(batches) =>
            batches.length > 0 ? (
              <BatchTable batches={batches} />
            ) : (
              <p className="px-4 py-3 text-ink-faint">It has made none yet.</p>
            )
          }
        </Loaded>
        <LoadMore query={query} />
      </Card>
    </Section>
  );
}

function RuleView({ rule }: { rule: Rule }): ReactNode {
  const { next, approval, can } = rule;
  return (
    <>
      <Notice rule={rule} />
      <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_24rem]">
        <Card className="flex flex-col gap-4">
          <RuleReason rule={rule} />
          <RuleTerms rule={rule} />
          {approval.given && can.reject.allowed && <RuleDecision rule={rule} />}
        </Card>
        <Card flush className="divide-y *:p-4">
          <dl className="grid grid-cols-2 gap-4">
            <Fact term="Next">
              {next ? (
                <>
                  {plural(next.count, 'item')} <Time at={next.at} />
                </>
              ) : (
                'Nothing'
              )}
            </Fact>
            <Fact term="Taken in 24 hours">
              {formatNumber(rule.takenToday)} of {formatNumber(rule.maxPerDay)}
            </Fact>
          </dl>
          {rule.status !== 'active' && can.change.allowed && (
            <div>
              <StoredLookBack rule={rule} />
            </div>
          )}
        </Card>
      </div>
      <Batches slug={rule.slug} />
    </>
  );
}

export function RulePage({ slug }: { slug: string }): ReactNode {
  const query = useRule(slug);
  const rule = query.data;
  return (
    <DialogHost>
      <PageHeader
        crumbs={[{ href: RULES_HREF, label: 'Rules' }]}
        title={slug}
        meta={
          rule && (
            <span role="status" aria-label="Rule status" className="flex">
              <RuleBadge rule={rule} />
            </span>
          )
        }
        actions={rule && <Actions rule={rule} />}
      />
      <PageBody>
        <StaleNotice query={query} />
        <Loaded query={query} rows={8}>
          {(loaded) => <RuleView rule={loaded} />}
        </Loaded>
      </PageBody>
    </DialogHost>
  );
}
