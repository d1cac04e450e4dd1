'use client';

import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { fieldErrorsOf } from '@/components/api/field-errors';
import { useEdits } from '@/components/api/use-edits';
import { useMe } from '@/components/api/use-me';
import { useSettingsWrite } from '@/components/api/use-settings-write';
import { findError, useFormErrors } from '@/components/forms/form-errors';
import { blankFor, LongForm, SaveBar } from '@/components/forms/form-frame';
import { permitSaving } from '@/components/forms/save-error';
import { sendUnlessWrong } from '@/components/forms/send-unless-wrong';
import { collectorHref, COLLECTORS_HREF } from '@/components/links/collectors';
import { Button, LinkButton } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { toast } from '@/components/ui/toast';
import { removesMessages } from '@/domain/brokers/effect';
import { BROKER_KINDS, readsMessages } from '@/domain/brokers/registry';
import type { Collector, CollectorTest, Discovery } from '@/domain/brokers/replies';
import { expecting } from '@/domain/common/expected';
import type { FieldError } from '@/domain/common/replies';
import { permitAdding } from '@/domain/setup/destination';
import { ConnectionSection, SourceSection } from './connection-section';
import { ConnectionTest } from './connection-test';
import {
  BLANK_COLLECTOR,
  listRemoval,
  toCollectorRequest,
  toCollectorValues,
  type CollectorFormState,
  type CollectorValues,
} from './form-values';
import { NameSection, ProtectionSection } from './handling-sections';
import { MappingSection } from './mapping-section';
import { QueuesSection } from './queues-section';
import { SampleSection } from './sample-section';

const CONNECTION_FIELDS = ['kind', 'url', 'options', 'credentials'];
const QUEUE_FIELDS = ['reads', 'queue', 'queues', 'pattern', 'exceptQueues'];

function listUnanswered(values: CollectorValues): FieldError[] {
  const { url, reads, sensitivity } = values;
  const unchosen = [
    reads === 'list' &&
      values.queues.join('').trim() === '' && { field: 'queues', message: 'Choose at least one' },
    reads === 'pattern' &&
      values.pattern.trim() === '' && { field: 'pattern', message: 'Required' },
  ].find((check) => check !== false);
  const checks = [
    url.trim() === '' && { field: 'url', message: 'Required' },
    sensitivity === '' && { field: 'sensitivity', message: 'Choose one' },
    // The API tells of the same lack under `queue`, which is not on the screen then.
    ...(unchosen ? [unchosen, { ...unchosen, field: 'queue' }] : []),
  ];
  return checks.filter((check) => check !== false);
}

function listConsequences(request: object, { destinations, kind }: Collector): string[] {
  if (destinations.length === 0) return [];
  const sentences = [
    'url' in request &&
      BROKER_KINDS[kind].replay !== null &&
      'A new address voids the unfinished replays to its queues, and their approvals.',
    'mapping' in request &&
      'The mapping holds for new messages. You can then apply it to the stored ones.',
    'team' in request && 'The destinations that it made move too, with their dead letters.',
  ];
  return sentences.filter((sentence) => sentence !== false);
}

export function CollectorForm({ stored }: { stored: Collector | null }): ReactNode {
  const me = useMe();
  const router = useRouter();
  const [errors, setErrors] = useFormErrors();
  const edits = useEdits(stored ? toCollectorValues(stored) : blankFor(me, BLANK_COLLECTOR));
  const { values } = edits;
  const request = toCollectorRequest(values, stored);
  const hasChanges = Object.keys(request).length > 0;
  const permission = stored?.can.configure ?? permitAdding(me);
  const maySave = permitSaving(edits, permission);
  const path = stored && `/collectors/${stored.slug}`;
  const onError = (error: Error): void => setErrors(fieldErrorsOf(error));

  const unanswered = listUnanswered(values);

  const save = useSettingsWrite('collectors', (change: object) =>
    sendUnlessWrong(unanswered, stored ? expecting(stored, change) : change, (body) =>
      path ? api.patch<Collector>(path, body) : api.post<Collector>('/collectors', body),
    ),
  );
  const test = useMutation({
    mutationFn: (body: object) =>
      api.post<CollectorTest>(path ? `${path}/test` : '/collector-tests', body),
    gcTime: 0,
  });

  const finding = useMutation({
    mutationFn: (body: object) =>
      api.post<Discovery>(path ? `${path}/discover` : '/collector-discoveries', body),
    gcTime: 0,
  });

  function forgetErrors(): void {
    setErrors([]);
    for (const write of [save, test, finding]) if (write.error) write.reset();
  }

  /** All queues are asked for, so that a pattern's matches follow as it is typed, unless there were too many. */
  function find(): void {
    const { kind, team, url, options, credentials, keepSecrets } = request;
    const isLarge = (finding.data?.total ?? 0) > (finding.data?.queues.length ?? 0);
    const pattern = isLarge && values.reads === 'pattern' ? values.pattern : undefined;
    forgetErrors();
    finding.mutate({ kind, team, url, options, credentials, keepSecrets, pattern }, { onError });
  }

  function revert(): void {
    edits.clear();
    forgetErrors();
    save.reset();
  }

  function submit(): void {
    if (!maySave.allowed || save.isPending) return;
    forgetErrors();
    // Nobody should start a pattern without having been shown what it matches.
    const isNewPattern = values.reads === 'pattern' && ('pattern' in request || 'url' in request);
    if (isNewPattern && !finding.data && unanswered.length === 0) {
      find();
      return setErrors([
        { field: 'queues', message: 'Look at what the pattern matches, then go on' },
      ]);
    }
    save.mutate(request, {
      onError,
      onSuccess: ({ slug, name }) => {
        toast.success(`${stored ? 'Saved' : 'Added'} ${name}`);
        if (stored) revert();
        else router.push(collectorHref(slug));
      },
    });
  }

  function runTest(): void {
    forgetErrors();
    test.mutate(request, { onError });
  }

  const form: CollectorFormState = {
    values,
    stored,
    set(more) {
      // A result is true only of the settings that were tried.
      if ([...CONNECTION_FIELDS, ...QUEUE_FIELDS].some((field) => field in more)) test.reset();
      if (CONNECTION_FIELDS.some((field) => field in more)) finding.reset();
      edits.set(more);
    },
    errorAt: (name) => findError(errors, name),
  };
  const addWords = removesMessages(values)
    ? 'Add, and start moving messages'
    : 'Add, and start reading';

  return (
    <LongForm
      label="Collector settings"
      isEdited={stored ? hasChanges : edits.isEdited}
      write={save}
      onSubmit={submit}
    >
      <fieldset disabled={!permission.allowed} className="min-w-0">
        <SourceSection form={form} />
        <ConnectionSection form={form} />
        <QueuesSection form={form} finding={finding} onFind={find}>
          <ConnectionTest result={test.data} busy={test.isPending} onTest={runTest} />
          <ErrorCallout error={test.error ?? finding.error} />
        </QueuesSection>
        {stored && readsMessages(values.kind) && <MappingSection form={form} stored={stored} />}
        <NameSection form={form} />
        <ProtectionSection form={form} />
        <SampleSection {...{ form, request, onError }} onStart={forgetErrors} />
      </fieldset>
      {hasChanges && (
        <SaveBar
          edits={edits}
          consequences={
            stored ? [...listRemoval(values, stored), ...listConsequences(request, stored)] : []
          }
          write={save}
        >
          {stored ? (
            <Button onClick={revert}>Undo edits</Button>
          ) : (
            <LinkButton href={COLLECTORS_HREF}>Cancel</LinkButton>
          )}
          <Button type="submit" variant="primary" busy={save.isPending} permission={maySave}>
            {stored ? 'Save changes' : addWords}
          </Button>
        </SaveBar>
      )}
    </LongForm>
  );
}
