import type { ReactNode } from 'react';
import { Fold, summarise } from '@/components/forms/fold';
import { Switch } from '@/components/ui/checkbox';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { RATE_BOUNDS, type Pace } from '@/domain/batches/batch';
import { formatRate } from '@/domain/batches/pace-words';
import { StartFields } from './start-fields';

/** A pace as it is typed. */
export interface PaceText {
  rate: string;
  canary: string;
  ramp: boolean;
  brakePercent: string;
  startAt: string | null;
  waitForRecovery: boolean;
}

export function toPaceText(pace: Pace): PaceText {
  return {
    rate: String(pace.ratePerSecond ?? ''),
    canary: String(pace.canary),
    ramp: pace.ramp,
    brakePercent: String(Number((pace.pauseAboveFailureRate * 100).toFixed(4))),
    startAt: pace.startAt,
    waitForRecovery: pace.waitForRecovery,
  };
}

/** Undefined for a typing mistake, which must never be taken for "no limit". */
export function readRate(text: string): number | null | undefined {
  if (text.trim() === '') return null;
  const rate = Number(text);
  return rate >= RATE_BOUNDS.min && rate <= RATE_BOUNDS.max ? rate : undefined;
}

function readCanary(text: string): number | undefined {
  return /^\d{1,5}$/.test(text.trim()) && Number(text) <= 10_000 ? Number(text) : undefined;
}

function readBrake(text: string): number | undefined {
  const share = Number(text) / 100;
  return text.trim() !== '' && share >= 0 && share <= 1 ? share : undefined;
}

function lacksCanary({ waitForRecovery, canary }: PaceText): boolean {
  return waitForRecovery && readCanary(canary) === 0;
}

/** Null while any part is mistyped. */
export function readPace(text: PaceText): Pace | null {
  const ratePerSecond = readRate(text.rate);
  const canary = readCanary(text.canary);
  const brake = readBrake(text.brakePercent);
  if (ratePerSecond === undefined || canary === undefined || brake === undefined) return null;
  const { ramp, startAt, waitForRecovery } = text;
  if (startAt === '' || lacksCanary(text)) return null;
  return { ratePerSecond, canary, ramp, pauseAboveFailureRate: brake, startAt, waitForRecovery };
}

interface RateFieldProps {
  value: string;
  /** Left out where nothing goes to the destination. */
  cap?: number | null;
  disabled?: boolean;
  error: unknown;
  onChange: (value: string) => void;
}

export function RateField({ value, cap, disabled, error, onChange }: RateFieldProps): ReactNode {
  const isAboveCap = Boolean(cap && (readRate(value) ?? 0) > cap);
  return (
    <Field
      label="Top rate per second"
      name="pace.ratePerSecond"
      error={readRate(value) === undefined ? 'Give a number from 0.01 to 1,000,000' : error}
      help={
        cap
          ? `${isAboveCap ? 'It will go no faster than' : 'Never above'} the destination’s cap of ${formatRate(cap)}.`
          : `${cap === null ? 'The destination has no cap. ' : ''}Leave empty for no limit.`
      }
    >
      <Input
        inputMode="decimal"
        placeholder={cap ? `The cap, ${formatRate(cap)}` : 'No limit'}
        {...{ value, disabled }}
        onChange={(event) => onChange(event.target.value)}
      />
    </Field>
  );
}

interface PaceFieldsProps {
  value: PaceText;
  cap: number | null;
  /** How many items it is for. */
  count: number;
  disabled: boolean;
  error: unknown;
  onChange: (value: PaceText) => void;
}

function summarisePace(value: PaceText, count: number): string {
  const canary = readCanary(value.canary) ?? 0;
  return summarise(
    [
      value.startAt !== null && 'set time',
      value.waitForRecovery && 'waits for recovery',
      canary > 0 && canary < count && `canary of ${canary}`,
      value.ramp && count > Math.max(canary, 1) && 'ramp',
      count > 1 && Number(value.brakePercent) < 100 && `brake at ${value.brakePercent}%`,
    ],
    '',
  );
}

export function PaceFields(props: PaceFieldsProps): ReactNode {
  const { value, cap, count, disabled, error, onChange } = props;
  const change = (part: Partial<PaceText>): void => onChange({ ...value, ...part });
  return (
    <>
      <RateField
        value={value.rate}
        {...{ cap, disabled, error }}
        onChange={(rate) => change({ rate })}
      />
      <Fold title="More" summary={summarisePace(value, count)} isNeeded={value.startAt !== null}>
        <div className="grid grid-cols-2 gap-3">
          <Field
            label="Canary"
            name="pace.canary"
            help={
              count <= Number(value.canary)
                ? 'No effect: this batch is no larger.'
                : 'Go first; the rest wait for their outcomes.'
            }
            error={
              lacksCanary(value)
                ? 'Waiting for recovery needs a canary'
                : (readCanary(value.canary) === undefined && 'Give 0 to 10,000') || error
            }
          >
            <Input
              inputMode="numeric"
              value={value.canary}
              disabled={disabled}
              onChange={(event) => change({ canary: event.target.value })}
            />
          </Field>
          <Field
            label="Failure brake, %"
            help="Pauses when more fail; 100 never does."
            name="pace.pauseAboveFailureRate"
            error={readBrake(value.brakePercent) === undefined ? 'Give 0 to 100' : error}
          >
            <Input
              inputMode="decimal"
              value={value.brakePercent}
              disabled={disabled}
              onChange={(event) => change({ brakePercent: event.target.value })}
            />
          </Field>
        </div>
        <Switch
          label="Ramp up to the top rate"
          checked={value.ramp}
          disabled={disabled}
          onCheckedChange={(ramp) => change({ ramp })}
        />
        <Switch
          label="Wait for the receiver to recover"
          help="While it is down or busy, the canary is retried for up to a day. The rest go once it gets through."
          checked={value.waitForRecovery}
          disabled={disabled}
          onCheckedChange={(waitForRecovery) => change({ waitForRecovery })}
        />
        <StartFields
          value={value.startAt}
          error={error}
          disabled={disabled}
          onChange={(startAt) => change({ startAt })}
        />
      </Fold>
    </>
  );
}
