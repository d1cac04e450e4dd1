'use client';

import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { amountSchema, hidesAmount } from '@/domain/destinations/impact';
import { highestSensitivity } from '@/domain/destinations/sensitivity-rules';
import { FormSection, TextField, type Form } from './form-parts';
import { toAmount, toLines } from './form-request';
import { SUMMARIES } from './summaries';

function HiddenAmountWarning({ form }: { form: Form }): ReactNode {
  const { values } = form;
  const { data: amount } = amountSchema.safeParse(toAmount(values));
  const policy = {
    hideAll: highestSensitivity(values) === 'financial',
    maskPaths: toLines(values.maskPaths),
    visiblePaths: toLines(values.visiblePaths),
  };
  if (!amount || !hidesAmount(amount, policy)) return null;
  const isMasked = hidesAmount(amount, { ...policy, hideAll: false });
  const paths = new Set([...policy.visiblePaths, amount.path, amount.currencyPath ?? amount.path]);
  const show = (): void => form.set({ visiblePaths: [...paths].join('\n') });
  return (
    <Callout
      tone="warning"
      title="Hidden amounts are not added up"
      action={
        !isMasked && (
          <Button size="sm" onClick={show}>
            Make them visible
          </Button>
        )
      }
    >
      The sum of one item would give its amount away.{' '}
      {isMasked
        ? 'A masked path covers the amount or its currency.'
        : 'The amount and its currency must be among the visible paths.'}
    </Callout>
  );
}

export function ImpactSection({ form }: { form: Form }): ReactNode {
  const { amountPath, amountUnit, amountCurrency } = form.values;
  return (
    <FormSection
      title="Impact"
      summary={SUMMARIES.impact(form.values)}
      description="Where events carry money, each batch shows its exact total before anyone approves it."
    >
      <TextField
        optional
        form={form}
        field="amountPath"
        name="amount.path"
        label="Path of the amount"
        help="A JSON Pointer, such as /amount or /data/object/total."
        className="font-mono"
      />
      {amountPath.trim() !== '' && (
        <div className="grid gap-5 sm:grid-cols-2">
          <Field label="Amounts are in" name="amount.unit" error={form.errorAt('amount.unit')}>
            <Select
              value={amountUnit}
              onChange={(event) => form.set({ amountUnit: event.target.value })}
            >
              <option value="" disabled>
                Choose one
              </option>
              <option value="major">Major units: 19.99</option>
              <option value="minor">Minor units: 1999</option>
            </Select>
          </Field>
          <TextField
            form={form}
            field="amountCurrency"
            name={amountCurrency.trim().startsWith('/') ? 'amount.currencyPath' : 'amount.currency'}
            label="Currency"
            help="Its path, such as /currency, or one code for all, such as EUR."
            className="font-mono"
          />
        </div>
      )}
      <HiddenAmountWarning form={form} />
    </FormSection>
  );
}
