'use client';

import { useMutation } from '@tanstack/react-query';
import { ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { FormSection } from '@/components/destinations/form-parts';
import { Fold } from '@/components/forms/fold';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { readsMessages } from '@/domain/brokers/registry';
import type { CollectorSample } from '@/domain/brokers/sample';
import { describeSample } from '@/domain/brokers/sample-words';
import type { CollectorFormState } from './form-values';
import { describeMapping, MappingFields } from './mapping-fields';
import { SampleGroups } from './sample-groups';

function Outcome({ sample, hidesAll }: { sample: CollectorSample; hidesAll: boolean }): ReactNode {
  const { groups, notes } = sample;
  if (groups.length === 0) {
    return (
      <Callout tone={notes.length > 0 ? 'warning' : 'neutral'} title={describeSample(sample)}>
        {notes.map((note) => (
          <p key={note}>{note}</p>
        ))}
      </Callout>
    );
  }
  return (
    <>
      <p>
        <b className="font-medium">{describeSample(sample)}.</b>{' '}
        {hidesAll && (
          <span className="text-ink-muted">Values are hidden until you choose a sensitivity.</span>
        )}
      </p>
      {notes.length > 0 && (
        <Callout tone="warning" title="Before you collect">
          {notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </Callout>
      )}
    </>
  );
}

interface Props {
  form: CollectorFormState;
  /** The settings as they would be saved. */
  request: object;
  onStart: () => void;
  /** For errors that belong at a field. */
  onError: (error: Error) => void;
}

export function SampleSection({ form, request, onStart, onError }: Props): ReactNode {
  const { stored, values } = form;
  const sample = useMutation({
    mutationFn: (body: object) =>
      api.post<CollectorSample>(
        stored ? `/collectors/${stored.slug}/sample` : '/collector-samples',
        body,
      ),
    gcTime: 0,
  });
  const hidesAll = values.sensitivity === '';
  const body = hidesAll ? { ...request, sensitivity: 'financial' } : request;
  // A sample is true only of the settings that it was taken with.
  const isCurrent = JSON.stringify(sample.variables) === JSON.stringify(body);
  const shown = isCurrent ? sample.data : undefined;

  function take(): void {
    onStart();
    sample.mutate(body, { onError });
  }

  return (
    <FormSection
      title="Sample"
      description="See what Nixie makes of real messages with these settings, before it collects any."
    >
      {!stored && readsMessages(values.kind) && (
        <Fold
          title="Map fields by hand"
          summary={describeMapping(
            values.mapping,
            'If no known framework wrote them: name a header, or a JSON Pointer into the body',
          )}
        >
          <MappingFields form={form} sources={sample.data?.sources} error={null} />
        </Fold>
      )}
      <div className="flex flex-col gap-2">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <Button icon={ScanSearch} busy={sample.isPending} onClick={take}>
            Look at a sample
          </Button>
          <span className="text-xs text-ink-faint">
            {sample.data && !isCurrent
              ? 'The settings have changed since the last one.'
              : 'The messages stay where they are, and none is stored.'}
          </span>
        </div>
        {isCurrent && <ErrorCallout error={sample.error} />}
        <div role="status" className="flex flex-col gap-1 empty:hidden">
          {shown && <Outcome sample={shown} hidesAll={hidesAll} />}
        </div>
        {shown && shown.groups.length > 0 && <SampleGroups groups={shown.groups} />}
      </div>
    </FormSection>
  );
}
