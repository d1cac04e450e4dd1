'use client';

import { useQuery } from '@tanstack/react-query';
import { type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useEdits } from '@/components/api/use-edits';
import { useSettingsWrite } from '@/components/api/use-settings-write';
import { DialogForm } from '@/components/forms/dialog-form';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { changedFrom, expecting } from '@/domain/common/expected';
import { plural } from '@/domain/common/format';
import type { RetentionPreview } from '@/domain/destinations/replies';
import { retentionDaysSchema } from '@/domain/destinations/retention';
import type { Destination, DestinationDetail } from '@/domain/setup/destination-replies';

function Preview({ destination, days }: { destination: Destination; days: number }): ReactNode {
  const { slug, legalHold } = destination;
  const { data, error } = useQuery({
    queryKey: ['retention-preview', slug, days],
    queryFn: ({ signal }) =>
      api.get<RetentionPreview>(`/destinations/${slug}/retention-preview`, { days }, signal),
  });
  if (error) return <ErrorCallout error={error} />;
  if (!data) return <Callout>Counting what is older than that…</Callout>;
  if (data.deadLetters + data.deliveredEvents === 0)
    return <Callout>Nothing is that old yet.</Callout>;
  return (
    <Callout tone="warning">
      {data.capped && 'At least '}
      {plural(data.deadLetters, 'closed dead letter')} and{' '}
      {plural(data.deliveredEvents, 'delivered event')} will lose their bodies{' '}
      {legalHold ? 'when the legal hold ends' : 'within minutes'}. This cannot be undone.
    </Callout>
  );
}

export function RetentionForm({
  destination,
  onDone,
}: {
  destination: Destination;
  onDone: () => void;
}): ReactNode {
  const edits = useEdits(
    { retentionDays: String(destination.retentionDays ?? '') },
    { retentionDays: (kept) => kept || 'For ever' },
  );
  const typed = edits.values.retentionDays;
  // A slip becomes a number that the API refuses, and never for ever.
  const retentionDays = typed.trim() === '' ? null : Number(typed) || 0;
  const days = retentionDaysSchema.safeParse(retentionDays).data;
  const save = useSettingsWrite('destinations', (change: object) =>
    api.patch<DestinationDetail>(
      `/destinations/${destination.slug}`,
      expecting(destination, changedFrom(destination, change)),
    ),
  );
  return (
    <DialogForm
      submitLabel="Save"
      write={save}
      edits={edits}
      onSubmit={() => save.mutate({ retentionDays }, { onSuccess: onDone })}
    >
      <Field
        label="Days to keep bodies"
        name="retentionDays"
        error={save.error}
        help="Counted from when a dead letter was closed, or an event delivered. Leave it empty to keep them for ever."
      >
        <Input
          inputMode="numeric"
          placeholder="For ever"
          value={typed}
          onChange={(event) => edits.set({ retentionDays: event.target.value })}
        />
      </Field>
      <div aria-live="polite">{days && <Preview destination={destination} days={days} />}</div>
    </DialogForm>
  );
}
