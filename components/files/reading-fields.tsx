import { useId, type ReactNode } from 'react';
import { Fold } from '@/components/forms/fold';
import { useDestinations } from '@/components/queries/destinations';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { Section } from '@/components/ui/section';
import { DATE_ORDERS } from '@/domain/common/spelt-time';
import {
  FILE_FIELDS,
  WHOLE_ROW,
  type FileColumns,
  type FileField,
  type ReadOptions,
} from '@/domain/files/fields';
import { ENCODINGS } from '@/domain/files/text';

const FIELD_LABELS: Record<FileField, string> = {
  destination: 'Destination',
  source: 'Source',
  id: 'Event id',
  type: 'Event type',
  body: 'Body',
  status: 'HTTP status',
  message: 'Error message',
  attempts: 'Attempts',
  first_attempt_at: 'First attempt',
  last_attempt_at: 'Latest attempt',
  category: 'Category',
  time: 'Event time',
  ordering_key: 'Ordering key',
  headers: 'Headers, as JSON',
  body_base64: 'Body, in base64',
};

interface OptionFieldsProps {
  options: ReadOptions;
  mistakes: Partial<Record<keyof ReadOptions, string>>;
  /** Of a CSV file, once its header has been found. */
  headerLine: number | undefined;
  onChange: (changes: ReadOptions) => void;
}

export function OptionFields(props: OptionFieldsProps): ReactNode {
  const { options, mistakes, headerLine, onChange } = props;
  const destinations = useDestinations().data ?? [];
  const listId = useId();
  const zones = Intl.supportedValuesOf('timeZone').filter((zone) => zone !== 'UTC');
  return (
    <div className="grid gap-x-3 gap-y-4 sm:grid-cols-2 lg:grid-cols-3 2xl:auto-cols-fr 2xl:grid-flow-col 2xl:grid-cols-none">
      <Field label="Destination for every row" error={mistakes.destination}>
        <Input
          list={listId}
          placeholder="As the file says"
          onChange={(event) => onChange({ destination: event.target.value.trim() || undefined })}
        />
        <datalist id={listId}>
          {destinations.map(({ slug }) => (
            <option key={slug} value={slug} />
          ))}
        </datalist>
      </Field>
      <Field label="Source for rows with none">
        <Input onChange={(event) => onChange({ source: event.target.value.trim() || undefined })} />
      </Field>
      <Field label="Date order">
        <Select
          value={options.dateOrder ?? ''}
          onChange={(event) =>
            onChange({ dateOrder: DATE_ORDERS.find((order) => order === event.target.value) })
          }
        >
          <option value="">Refuse ambiguous dates</option>
          <option value="dmy">Day first: 03/04 is 3 April</option>
          <option value="mdy">Month first: 03/04 is March 4</option>
        </Select>
      </Field>
      <Field label="Time zone for times with none">
        <Select
          value={options.timeZone ?? ''}
          onChange={(event) => onChange({ timeZone: event.target.value || undefined })}
        >
          <option value="">UTC</option>
          {zones.map((zone) => (
            <option key={zone}>{zone}</option>
          ))}
        </Select>
      </Field>
      <Field label="Encoding">
        <Select
          value={options.encoding ?? 'utf-8'}
          onChange={(event) => onChange({ encoding: event.target.value, columns: undefined })}
        >
          {Object.entries(ENCODINGS).map(([name, label]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      {(headerLine ?? options.headerLine) !== undefined && (
        <Field label="Line of the header" error={mistakes.headerLine}>
          <Input
            inputMode="numeric"
            placeholder={options.headerLine === undefined ? `Found at line ${headerLine}` : ''}
            onChange={({ target: { value } }) =>
              // Columns were chosen by the names in the other line.
              onChange({ headerLine: value.trim() ? Number(value) : undefined, columns: undefined })
            }
          />
        </Field>
      )}
    </div>
  );
}

interface ColumnFieldsProps {
  columns: FileColumns;
  chosen: ReadOptions['columns'];
  onChange: (columns: ReadOptions['columns']) => void;
}

function Choices({ columns, chosen, onChange }: ColumnFieldsProps): ReactNode {
  const { hasOwnFields, mapped, names } = columns;
  return (
    <div className="grid grid-cols-2 gap-3 sm:grid-cols-3 lg:grid-cols-5">
      {FILE_FIELDS.map((field) => {
        const name = chosen?.[field] ?? mapped[field] ?? '';
        function choose(value: string): void {
          const { [field]: _earlier, ...others } = chosen ?? {};
          onChange(hasOwnFields && value === '' ? others : { ...others, [field]: value });
        }
        return (
          <Field key={field} label={FIELD_LABELS[field]} className={name ? '' : 'text-ink-faint'}>
            <Select value={name} onChange={(event) => choose(event.target.value)}>
              <option value="">{hasOwnFields ? 'As it is read' : '–'}</option>
              {[...new Set(names)].map((column) => (
                <option key={column} value={column}>
                  {column === WHOLE_ROW && columns.headerLine === undefined
                    ? 'The whole row'
                    : column}
                </option>
              ))}
            </Select>
          </Field>
        );
      })}
    </div>
  );
}

export function ColumnFields(props: ColumnFieldsProps): ReactNode {
  const { hasOwnFields, headerLine } = props.columns;
  if (hasOwnFields) {
    return (
      <Fold title="Take a field from elsewhere in the row">
        <Choices {...props} />
      </Fold>
    );
  }
  const [title, part] =
    headerLine === undefined ? ['Fields', 'part of a row'] : ['Columns', 'column of the file'];
  return (
    <Section title={title} description={`Which ${part} gives each field.`}>
      <Choices {...props} />
    </Section>
  );
}
