'use client';

import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useSettingsWrite } from '@/components/api/use-settings-write';
import { FormSection } from '@/components/destinations/form-parts';
import { Fold } from '@/components/forms/fold';
import { useMappingPreview } from '@/components/queries/collectors';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { useSettled } from '@/components/ui/use-settled';
import { ALLOWED, refused } from '@/domain/access/abilities';
import type { Collector } from '@/domain/brokers/replies';
import { toMappingChange, type CollectorFormState } from './form-values';
import { describeMapping, MappingFields } from './mapping-fields';
import { MappingPreviewList } from './mapping-preview';

const PREVIEW_AFTER_MS = 400;

function ApplyToStored({ stored, isSaved }: { stored: Collector; isSaved: boolean }): ReactNode {
  const reread = useSettingsWrite('collectors', () =>
    api.post<Collector>(`/collectors/${stored.slug}/reread`),
  );
  return (
    <div className="flex flex-col gap-2">
      <ErrorCallout error={reread.error} />
      <div className="flex items-center gap-3">
        <Button
          icon={RefreshCw}
          busy={reread.isPending || stored.rereading}
          permission={isSaved ? ALLOWED : refused('Save the mapping first.')}
          onClick={() => reread.mutate(undefined)}
        >
          Apply to stored messages
        </Button>
        <span role="status" className="text-xs text-ink-faint">
          {stored.rereading
            ? 'Reading them again. You can leave this page.'
            : `${reread.isSuccess ? 'Done. ' : ''}They keep their ids, and open ones move to the origin that they name.`}
        </span>
      </div>
    </div>
  );
}

interface Props {
  form: CollectorFormState;
  stored: Collector;
}

export function MappingSection({ form, stored }: Props): ReactNode {
  const { mapping } = form.values;
  const typed = JSON.stringify(toMappingChange(mapping));
  const { data, error } = useMappingPreview(stored, useSettled(typed, PREVIEW_AFTER_MS));
  return (
    <FormSection
      title="Mapping"
      description="Nixie reads the usual frameworks by itself. For anything else, name a header, or give a JSON Pointer into the body such as /error/message."
    >
      <Fold title="Map fields by hand" summary={describeMapping(mapping, 'None')}>
        <MappingFields form={form} sources={data?.sources} error={error} />
        <ErrorCallout error={error} />
        {data && <MappingPreviewList items={data.items} />}
        {stored.collectedCount > 0 && (
          <ApplyToStored
            stored={stored}
            isSaved={typed === JSON.stringify(toMappingChange(stored.mapping))}
          />
        )}
      </Fold>
    </FormSection>
  );
}
