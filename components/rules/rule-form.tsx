'use client';

import { useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useState, type ChangeEvent, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { useWholeList } from '@/components/api/use-whole-list';
import { StepList } from '@/components/correct-many/step-list';
import { FormError } from '@/components/forms/form';
import { ruleHref, RULES_HREF } from '@/components/links/rules';
import { useBatch } from '@/components/queries/batches';
import { savedPath } from '@/components/queries/correct-many';
import { useLookBack, useRuleWrite } from '@/components/queries/rules';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Input, Select, Textarea } from '@/components/ui/input';
import { Card, Section } from '@/components/ui/section';
import { LoadingState } from '@/components/ui/states';
import { useSettled } from '@/components/ui/use-settled';
import { can } from '@/domain/access/abilities';
import type { SavedReply } from '@/domain/batches/correction-replies';
import type { LookBack, Rule } from '@/domain/rules/replies';
import { permitWritingRules } from '@/domain/rules/safety';
import type { Destination } from '@/domain/setup/destination-replies';
import { OWN_STEPS, toRequest, type RuleValues } from './form-values';
import { LookBackView } from './look-back';

const FIELDS = [
  'slug',
  'destination',
  'q',
  'reason',
  'afterMs',
  'maxPerItem',
  'maxPerDay',
  'pace',
  'patchFrom',
];
const TYPING_MS = 400;

/** The batch of the correction that is saved on the group that a query names. */
function useSavedSteps(q: string): string | undefined {
  const groupId = /(?:^|\s)group:(\d{1,15})(?:\s|$)/.exec(q)?.[1];
  return useQuery({
    queryKey: ['saved-correction', groupId],
    queryFn: ({ signal }) => api.get<SavedReply>(savedPath(groupId ?? ''), {}, signal),
    enabled: groupId !== undefined,
    retry: false,
  }).data?.correction?.batchId;
}

function StepsOf({ batchId }: { batchId: string }): ReactNode {
  const steps = useBatch(batchId).data?.correction?.steps;
  return steps && <StepList steps={steps} />;
}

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
  const batchIds = [
    initial.steps,
    values.steps,
    useSavedSteps(useSettled(values.q, TYPING_MS)) ?? '',
  ];
  const offered = [...new Set(batchIds)].filter((id) => id !== '' && id !== OWN_STEPS);
  const replays = values.action === 'replay';

  function bind(name: keyof RuleValues): {
    value: string;
    onChange: (event: ChangeEvent<{ value: string } & Element>) => void;
  } {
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
          error={error}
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
        {replays && (
          <Field
            label="Correct first"
            name="patchFrom"
            error={error}
            className="col-span-full"
            help="Name a group that has a saved correction to choose that. The rule keeps a copy."
          >
            <Select {...bind('steps')}>
              <option value="">No correction</option>
              {stored?.steps && <option value={OWN_STEPS}>The rule’s own steps</option>}
              {offered.map((id) => (
                <option key={id} value={id}>
                  The steps of batch {id}
                </option>
              ))}
            </Select>
            {values.steps === OWN_STEPS && stored?.steps && <StepList steps={stored.steps} />}
            {offered.includes(values.steps) && <StepsOf batchId={values.steps} />}
          </Field>
        )}
        <div className="col-span-full grid gap-x-4 gap-y-5 sm:grid-cols-3">
          <Field
            label="Tries for each item"
            name="maxPerItem"
            error={error}
            help="Then it is left to people."
          >
            <Input inputMode="numeric" {...bind('maxPerItem')} />
          </Field>
          <Field
            label="Items a day"
            name="maxPerDay"
            error={error}
            help="Then it turns itself off."
          >
            <Input inputMode="numeric" {...bind('maxPerDay')} />
          </Field>
          {replays && (
            <Field
              label="Top rate per second"
              name="pace"
              error={error}
              help="Never above the destination’s cap."
            >
              <Input inputMode="decimal" placeholder="The cap" {...bind('rate')} />
            </Field>
          )}
        </div>
        <Field
          label="Reason"
          name="reason"
          error={error}
          className="col-span-full"
          help="The reason of each of its batches, kept in the audit trail."
        >
          <Textarea aria-required {...bind('reason')} />
        </Field>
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
        <FormError error={error} shown={FIELDS} />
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
