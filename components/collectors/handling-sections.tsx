'use client';

import type { ReactNode } from 'react';
import { TeamField } from '@/components/destinations/address-section';
import { Choices, FormSection } from '@/components/destinations/form-parts';
import { PathsField, SENSITIVITY_OPTIONS } from '@/components/destinations/sensitivity-section';
import { countPaths } from '@/components/destinations/summaries';
import { Fold, summarise } from '@/components/forms/fold';
import { Setting } from './connection-section';
import type { CollectorFormState } from './form-values';

type Props = { form: CollectorFormState };

const SLUG = { label: 'Slug', hint: 'It never changes, and begins its destinations’ slugs.' };

export function NameSection({ form }: Props): ReactNode {
  const { values, set } = form;
  return (
    <FormSection title="Name and team" description="What it is called, and whose it is.">
      <div className="grid gap-5 sm:grid-cols-2">
        <Setting
          form={form}
          name="slug"
          text={SLUG}
          value={values.slug}
          disabled={form.stored !== null}
          onChange={(slug) => set({ slug })}
        />
        <Setting
          optional
          form={form}
          name="name"
          text={{ label: 'Display name' }}
          value={values.name}
          onChange={(name) => set({ name })}
        />
      </div>
      <TeamField form={form} />
    </FormSection>
  );
}

export function ProtectionSection({ form }: Props): ReactNode {
  const { values } = form;
  return (
    <FormSection
      title="Sensitivity"
      description="Its destinations take these settings before the first message is stored, and follow later changes."
    >
      <Choices
        legend="These messages are"
        options={SENSITIVITY_OPTIONS}
        value={values.sensitivity}
        error={form.errorAt('sensitivity')}
        onChange={(sensitivity) => form.set({ sensitivity })}
      />
      <Fold title="Masks" summary={summarise(countPaths(values))}>
        {(values.sensitivity === 'financial' || values.visiblePaths !== '') && (
          <PathsField form={form} field="visiblePaths" />
        )}
        <PathsField form={form} field="maskPaths" />
      </Fold>
    </FormSection>
  );
}
