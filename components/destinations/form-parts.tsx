'use client';

import clsx from 'clsx';
import { useId, type ComponentProps, type ReactNode } from 'react';
import { Fold } from '@/components/forms/fold';
import { Field } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Input } from '@/components/ui/input';
import type { DestinationDetail } from '@/domain/setup/destination-replies';
import type { FormValues } from './form-values';

/** What each section of the form is given. */
export interface Form {
  values: FormValues;
  set: (edits: Partial<FormValues>) => void;
  /** Null while the destination is being added. */
  stored: DestinationDetail | null;
  /** The message for a field, or for anything inside it, by its name in the API. */
  errorAt: (name: string) => string | undefined;
}

/** For a field that other forms share. */
export interface FormWith<Name extends string> extends Pick<Form, 'errorAt'> {
  values: Record<Name, string>;
  set: (edits: Partial<Record<Name, string>>) => void;
}

interface FormSectionProps {
  title: string;
  description: string;
  /** With one, the section is folded away, and this says what is set in it. */
  summary?: string;
  /** A folded section opens when this holds. */
  isNeeded?: boolean;
  children: ReactNode;
}

const COLUMNS = 'grid gap-x-10 gap-y-4 lg:grid-cols-[16rem_minmax(0,44rem)]';

export function FormSection({
  title,
  description,
  summary,
  isNeeded,
  children,
}: FormSectionProps): ReactNode {
  const id = useId();
  const fields = <div className="flex min-w-0 flex-col gap-5">{children}</div>;
  if (summary !== undefined) {
    return (
      <section aria-label={title} className="border-t">
        <Fold isSection title={title} summary={summary} isNeeded={isNeeded}>
          <div className={COLUMNS}>
            <p className="text-ink-faint lg:pl-5">{description}</p>
            {fields}
          </div>
        </Fold>
      </section>
    );
  }
  return (
    <section
      aria-labelledby={id}
      className={clsx(COLUMNS, 'border-t py-6 first:border-t-0 first:pt-0')}
    >
      <div>
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        <p className="mt-1 text-ink-faint">{description}</p>
      </div>
      {fields}
    </section>
  );
}

type TextKey = {
  [Key in keyof FormValues]: string extends FormValues[Key] ? Key : never;
}[keyof FormValues];

interface TextFieldProps extends Omit<ComponentProps<'input'>, 'form'> {
  form: Form;
  field: TextKey;
  label: string;
  help?: ReactNode;
  optional?: boolean;
}

/** A text box for one value. Give `name` where the API calls it something else than `field`. */
export function TextField(props: TextFieldProps): ReactNode {
  const { form, field, name = field, label, help, optional, ...rest } = props;
  return (
    <Field {...{ label, name, help, optional }} error={form.errorAt(name)}>
      <Input
        value={form.values[field]}
        onChange={(event) => form.set({ [field]: event.target.value })}
        autoComplete="off"
        spellCheck={false}
        {...rest}
      />
    </Field>
  );
}

interface ChoicesProps<Value extends string> {
  legend: string;
  value: string;
  onChange: (value: Value) => void;
  options: readonly { value: Value; label: string; help: string }[];
  error?: string;
}

/** Radio buttons, for a choice whose options each need a sentence. */
export function Choices<Value extends string>(props: ChoicesProps<Value>): ReactNode {
  const { legend, value, onChange, options, error } = props;
  const id = useId();
  return (
    <fieldset className="min-w-0" aria-describedby={error && `${id}-error`} data-invalid={error}>
      <legend className="mb-1.5 font-medium">{legend}</legend>
      <div
        className={clsx(
          'grid gap-2',
          options.length > 3 ? 'sm:grid-cols-2' : 'sm:auto-cols-fr sm:grid-flow-col',
        )}
      >
        {options.map((option) => (
          <label
            key={option.value}
            className="flex gap-2 rounded-md border border-line-strong p-2.5 in-data-invalid:border-danger has-checked:border-accent has-checked:bg-selected has-enabled:cursor-pointer"
          >
            <input
              type="radio"
              name={id}
              className="mt-0.75 size-3.5 shrink-0"
              checked={option.value === value}
              onChange={() => onChange(option.value)}
            />
            <span>
              <span className="block font-medium">{option.label}</span>
              <span className="block text-xs text-ink-muted">{option.help}</span>
            </span>
          </label>
        ))}
      </div>
      <FieldMessage id={`${id}-error`} message={error} />
    </fieldset>
  );
}

export function replaceRow<Row extends { key: number }>(rows: Row[], edited: Row): Row[] {
  return rows.map((row) => (row.key === edited.key ? edited : row));
}
