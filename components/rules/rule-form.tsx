'use client';

import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { useWholeList } from '@/components/api/use-whole-list';
import { useLeaveWarning } from '@/components/forms/use-leave-warning';
import { ruleHref, RULES_HREF } from '@/components/links/rules';
import { useLookBack, useRuleWrite } from '@/components/queries/rules';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Field, fieldError } from '@/components/ui/field';
import { Input, Select, Textarea } from '@/components/ui/input';
import { Card, Section } from '@/components/ui/section';
import { LoadingState } from '@/components/ui/states';
import { useSettled } from '@/components/ui/use-settled';
import { can } from '@/domain/access/abilities';
import type { LookBack, Rule } from '@/domain/rules/replies';
import { permitWritingRules } from '@/domain/rules/safety';
import type { Destination } from '@/domain/setup/destination-replies';
import { Correction, Limits, TYPING_MS, type Bind } from './form-folds';
import { toRequest, type RuleValues } from './form-values';
import { LookBackView } from './look-back';

function Consequences({ past, stored }: { past: LookBack; stored?: Rule }): ReactNode {
  if (!past.needsApproval) return null;
  return (
    <Callout title={stored?.approval.given ? 'A change voids its approval' : 'It needs approval'}>
      It does nothing until another owner has approved these terms.
      {past.asks && ' At a financial destination it then only prepares each batch, and asks.'}
    </Callout>
  );
}

export function RuleForm({ start, stored }: { start: RuleValues; stored?: Rule }): ReactNode {
  const router = useRouter();
  const me = useMe();
  const [initial] = useState(start);
  const [values, setValues] = useState(start);
  const permission = stored?.can.change ?? permitWritingRules(me);
  const listed = useWholeList<Destination>(['destinations'], '/destinations').data ?? [];
  const places = [
    values.destination,
    ...listed.filter(({ team }) => can(me, 'operate', team)).map(({ slug }) => slug),
  ];

  const request = toRequest(values, stored && initial);
  const terms = JSON.stringify({ ...request, slug: stored?.slug, reason: undefined });
  const isAskable = permission.allowed && values.destination !== '' && values.q.trim() !== '';
  const settled = useSettled(isAskable ? terms : '', TYPING_MS);
  const look = useLookBack(settled);
  const isLooking = isAskable && (settled !== terms || look.isPlaceholderData || look.isPending);
  const save = useRuleWrite(() =>
    stored ? api.patch<Rule>(`/rules/${stored.slug}`, request) : api.post<Rule>('/rules', request),
  );
  const error = save.error ?? look.error;
  useLeaveWarning(
    JSON.stringify(values) !== JSON.stringify(initial) && !save.isPending && !save.isSuccess,
  );
  const replays = values.action === 'replay';

  function bind(name: keyof RuleValues): ReturnType<Bind> {
    return {
      value: values[name],
      onChange({ target }) {
        save.reset();
        setValues({
          ...values,
          ...(name === 'destination' && { owner: '' }),
          [name]: target.value,
        });
      },
    };
  }

  return (
    <form
      aria-label="Rule"
      className="grid items-start gap-x-8 gap-y-5 lg:grid-cols-[minmax(0,1fr)_24rem]"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(undefined, { onSuccess: ({ slug }) => router.push(ruleHref(slug)) });
      }}
    >
      <div className="grid gap-x-4 gap-y-5 sm:grid-cols-2">
        <Field label="Name" name="slug" error={error}>
          <Input placeholder="nightly-429" disabled={Boolean(stored)} {...bind('slug')} />
        </Field>
        <Field label="Destination" name="destination" error={error}>
          <Select disabled={Boolean(stored)} {...bind('destination')}>
            {[...new Set(places)].map((slug) => (
              <option key={slug} value={slug}>
                {slug || 'Choose one'}
              </option>
            ))}
          </Select>
        </Field>
        <Field
          label="Takes"
          name="q"
          error={fieldError(save.error, 'q') ?? look.error}
          className="col-span-full"
          help="A query, such as status:429 type:order.created, or a group, such as group:12."
        >
          <Input
            className="font-mono text-xs"
            spellCheck={false}
            autoComplete="off"
            {...bind('q')}
          />
        </Field>
        <Field label="Action">
          <Select {...bind('action')}>
            <option value="replay">Replay</option>
            <option value="discard">Discard</option>
          </Select>
        </Field>
        <Field
          label="Delay, in minutes"
          name="afterMs"
          error={error}
          help={`For seconds, write 30 s.${replays ? ' It doubles after each try.' : ''}`}
        >
          <Input {...bind('minutes')} />
        </Field>
        <Field
          label="Reason"
          name="reason"
          error={error}
          className="col-span-full"
          help="The reason of each of its batches, kept in the audit trail."
        >
          <Textarea rows={2} aria-required {...bind('reason')} />
        </Field>
        <div className="col-span-full flex flex-col gap-3 border-t pt-4">
          <Limits {...{ values, bind, error }} />
          {replays && (
            <Correction {...{ values, bind, error, stored }} startedWith={initial.steps} />
          )}
        </div>
      </div>
      <Card className="flex flex-col gap-4 lg:sticky lg:top-5">
        <Section title="What it would have done">
          {!isAskable && (
            <p className="text-ink-faint">Choose a destination, and say what it takes.</p>
          )}
          {isAskable && look.error && <p className="text-ink-faint">Mend the terms to see this.</p>}
          {isAskable && !look.error && !look.data && <LoadingState rows={3} />}
          {isAskable && look.data && (
            <div aria-busy={isLooking} className="flex flex-col gap-3">
              <LookBackView past={look.data} action={values.action} />
              <Consequences past={look.data} stored={stored} />
            </div>
          )}
        </Section>
        <ErrorCallout error={error} />
        <div className="flex justify-end gap-2">
          <LinkButton href={stored ? ruleHref(stored.slug) : RULES_HREF}>Cancel</LinkButton>
          <Button
            type="submit"
            variant="primary"
            permission={permission}
            busy={isLooking || save.isPending || save.isSuccess}
          >
            {stored ? 'Save' : 'Add rule'}
          </Button>
        </div>
      </Card>
    </form>
  );
}
