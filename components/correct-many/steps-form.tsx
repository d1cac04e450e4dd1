import { ArrowUp, Plus, Trash2 } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { replaceRow } from '@/components/destinations/form-parts';
import { nextKey } from '@/components/destinations/form-values';
import { Button } from '@/components/ui/button';
import { Input, Select } from '@/components/ui/input';
import { Card } from '@/components/ui/section';
import { ALLOWED, refused } from '@/domain/access/abilities';
import type { FieldError } from '@/domain/common/replies';
import type { PatchOp } from '@/domain/payloads/patch-text';
import { StepNumber } from './step-list';
import { BLANK_ROW, type StepRow } from './step-rows';

type TextName = Exclude<keyof StepRow, 'key' | 'op' | 'to'>;

/** What each kind of step is called, and its boxes with their labels. */
const KINDS: Record<PatchOp, { label: string; boxes: Partial<Record<TextName, string>> }> = {
  replace: { label: 'Set', boxes: { path: 'Path', value: 'To (JSON)' } },
  add: { label: 'Add', boxes: { path: 'Path', value: 'Value (JSON)' } },
  remove: { label: 'Remove', boxes: { path: 'Path' } },
  move: { label: 'Move or rename', boxes: { from: 'From', path: 'To' } },
  copy: { label: 'Copy', boxes: { from: 'From', path: 'To' } },
  convert: { label: 'Convert', boxes: { path: 'Path' } },
  scale: { label: 'Multiply', boxes: { path: 'Path', by: 'By', decimals: 'Decimals' } },
  substitute: { label: 'Replace text', boxes: { path: 'Path', find: 'Find', replacement: 'With' } },
  test: { label: 'Only if', boxes: { path: 'Path', value: 'Equals (JSON)' } },
};

function Labelled(props: { label: string; className: string; children: ReactNode }): ReactNode {
  return (
    <label className={`flex min-w-0 flex-col gap-0.5 ${props.className}`}>
      <span className="text-xs text-ink-faint">{props.label}</span>
      {props.children}
    </label>
  );
}

interface RowProps {
  row: StepRow;
  index: number;
  pathsId: string;
  mistakes: FieldError[];
  onChange: (row: StepRow) => void;
  onRaise: () => void;
  onRemove: () => void;
}

function Row({ row, index, pathsId, mistakes, onChange, onRaise, onRemove }: RowProps): ReactNode {
  const errorId = useId();
  const own = mistakes.filter(({ field }) => field.startsWith(`patch[${index}]`));
  const boxes = Object.entries(KINDS[row.op].boxes) as [TextName, string][];
  return (
    <div role="group" aria-label={`Step ${index + 1}`} className="flex items-start gap-2 p-3">
      <div className="mt-6">
        <StepNumber index={index} />
      </div>
      <div className="flex min-w-0 flex-1 flex-wrap gap-2">
        <Labelled label="Step" className="basis-36">
          <Select
            value={row.op}
            onChange={({ target }) => onChange({ ...row, op: target.value as PatchOp })}
          >
            {Object.entries(KINDS).map(([op, { label }]) => (
              <option key={op} value={op}>
                {label}
              </option>
            ))}
          </Select>
        </Labelled>
        {boxes.map(([name, label]) => {
          const isWrong = own.some(({ field }) => field.endsWith(`.${name}`)) || undefined;
          const isNumber = name === 'by' || name === 'decimals';
          return (
            <Labelled
              key={name}
              label={label}
              className={isNumber ? 'basis-16' : 'flex-1 basis-36 sm:basis-24'}
            >
              <Input
                value={row[name]}
                list={name === 'path' || name === 'from' ? pathsId : undefined}
                placeholder={name === 'decimals' ? 'any' : undefined}
                autoComplete="off"
                spellCheck={false}
                aria-invalid={isWrong}
                aria-describedby={isWrong && errorId}
                className="font-mono text-xs"
                onChange={({ target }) => onChange({ ...row, [name]: target.value })}
              />
            </Labelled>
          );
        })}
        {row.op === 'convert' && (
          <Labelled label="To" className="basis-34">
            <Select
              value={row.to}
              onChange={({ target }) => onChange({ ...row, to: target.value as StepRow['to'] })}
            >
              <option value="number">a number</option>
              <option value="string">a string</option>
            </Select>
          </Labelled>
        )}
        {own.length > 0 && (
          <p id={errorId} className="basis-full text-xs text-danger">
            {[...new Set(own.map(({ message }) => message))].join('. ')}
          </p>
        )}
      </div>
      <div className="mt-5.25 flex">
        <Button
          size="sm"
          variant="ghost"
          icon={ArrowUp}
          aria-label={`Move step ${index + 1} up`}
          permission={index === 0 ? refused('It is already first.') : ALLOWED}
          onClick={onRaise}
        />
        <Button
          size="sm"
          variant="ghost"
          icon={Trash2}
          aria-label={`Remove step ${index + 1}`}
          onClick={onRemove}
        />
      </div>
    </div>
  );
}

interface StepsFormProps {
  rows: StepRow[];
  /** Suggested in every box that takes a path. */
  paths: string[];
  mistakes: FieldError[];
  onChange: (rows: StepRow[]) => void;
}

export function StepsForm({ rows, paths, mistakes, onChange }: StepsFormProps): ReactNode {
  const pathsId = useId();
  return (
    <Card flush className="divide-y">
      {rows.map((row, index) => {
        const others = rows.toSpliced(index, 1);
        return (
          <Row
            key={row.key}
            {...{ row, index, pathsId, mistakes }}
            onChange={(edited) => onChange(replaceRow(rows, edited))}
            onRaise={() => onChange(others.toSpliced(index - 1, 0, row))}
            onRemove={() => onChange(others)}
          />
        );
      })}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 bg-sunken px-3 py-2">
        <Button
          size="sm"
          icon={Plus}
          onClick={() => onChange([...rows, { ...BLANK_ROW, key: nextKey(rows) }])}
        >
          Add a step
        </Button>
        {rows.length === 0 && (
          <span className="text-ink-faint">Or edit the example, and they appear here.</span>
        )}
        <datalist id={pathsId}>
          {paths.map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
      </div>
    </Card>
  );
}
