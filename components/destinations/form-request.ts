import type { FieldError } from '@/domain/common/replies';
import { isSameOrigin } from '@/domain/setup/destination';
import type { Destination } from '@/domain/setup/destination-replies';
import { checkContracts, findSyntaxError, toContractChanges, toSchema } from './form-contracts';
import {
  awaitsConfirmation,
  BLANK_FORM,
  HOUR_MS,
  toFormValues,
  type FormValues,
} from './form-values';

type Request = Record<string, unknown>;

/** What is not a number goes as it was typed, to be refused: JSON would turn NaN into "no limit". */
function toNumber(typed: string): number | string | null {
  if (typed.trim() === '') return null;
  return Number.isFinite(Number(typed)) ? Number(typed) : typed;
}

function toMs(typed: string, unitMs = 1000): number | string | null {
  const number = toNumber(typed);
  return typeof number === 'number' ? Math.round(number * unitMs) : number;
}

export function toLines(typed: string): string[] {
  return typed
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '');
}

export function toAmount({ amountPath, amountUnit, amountCurrency }: FormValues): Request | null {
  const [path, currency] = [amountPath.trim(), amountCurrency.trim()];
  if (path === '') return null;
  const field = currency.startsWith('/') ? 'currencyPath' : 'currency';
  return { path, unit: amountUnit, [field]: currency };
}

export function toAddress({ kind, url, collector, queue }: FormValues): Request {
  return kind === 'http' ? { url: url.trim() } : { collector, queue: queue.trim() };
}

export function toBodyFormat({
  formatKind: kind,
  descriptorSet,
  formatRows,
}: FormValues): Request | null {
  if (kind === '') return null;
  const entries = formatRows.map(({ schema, type, schemaId }) => ({
    ...(kind === 'avro' ? { schema: toSchema(schema) } : { name: schema }),
    type: type.trim() || undefined,
    schemaId: toNumber(schemaId) ?? undefined,
  }));
  return kind === 'avro' ? { kind, schemas: entries } : { kind, descriptorSet, messages: entries };
}

function checkBodyFormat({ formatKind, descriptorSet, formatRows }: FormValues): FieldError[] {
  if (formatKind === 'protobuf' && descriptorSet === '')
    return [{ field: 'bodyFormat.descriptorSet', message: 'Choose a file' }];
  if (formatKind !== 'avro') return [];
  return formatRows.flatMap(({ schema }, index) => {
    const field = `bodyFormat.schemas[${index}].schema`;
    return schema.trim() ? findSyntaxError(field, schema) : { field, message: 'Required' };
  });
}

function toSettings(values: FormValues): Request {
  return {
    name: values.name.trim() || values.slug.trim() || undefined,
    team: values.team,
    ...toAddress(values),
    sensitivity: values.sensitivity,
    sensitivityRules: values.sensitivityRules.map(({ type, sensitivity }) => ({
      type: type.trim(),
      sensitivity,
    })),
    amount: toAmount(values),
    bodyFormat: toBodyFormat(values),
    maskPaths: toLines(values.maskPaths),
    visiblePaths: toLines(values.visiblePaths),
    approvalThreshold: toNumber(values.approvalThreshold),
    approvalsRequired: Number(values.approvalsRequired),
    idempotent: values.idempotent === '' ? undefined : values.idempotent === 'yes',
    completion: values.completion,
    // A field that is not shown is not sent, or its mistake would have nowhere to appear.
    ...(awaitsConfirmation(values) && { confirmWithinMs: toMs(values.confirmWithinMs) }),
    ...(values.completion === 'probe' &&
      values.kind === 'http' && { probeUrl: values.probeUrl.trim() || null }),
    correctionKeepsWebhookId: values.correctionKeepsWebhookId,
    maxRatePerSecond: toNumber(values.maxRatePerSecond),
    concurrency: toNumber(values.concurrency),
    timeoutMs: toMs(values.timeoutMs),
    retry: {
      maxAttempts: toNumber(values.maxAttempts),
      maxElapsedMs: toMs(values.maxElapsedMs),
      baseDelayMs: toMs(values.baseDelayMs),
      maxDelayMs: toMs(values.maxDelayMs),
    },
    ownerRules: values.ownerRules.map(({ type, source, team }) => ({
      type: type.trim() || undefined,
      source: source.trim() || undefined,
      team,
    })),
    responseTimeMs: toMs(values.responseTimeMs, HOUR_MS),
    statusMap: Object.fromEntries(
      values.statusMap
        .filter(({ status }) => status.trim() !== '')
        .map(({ status, meaning }) => [status.trim(), meaning]),
    ),
  };
}

export function headerName({ name }: { name: string }): string {
  return name.trim().toLowerCase();
}

/** Names only the secrets that were typed or removed, so that the others stay as they are. */
function toSecrets(values: FormValues, stored: Destination | null): Request {
  if (values.kind !== 'http') return {};
  const headers = new Map<string, string | null>(values.removedHeaders.map((name) => [name, null]));
  for (const row of values.headers) {
    const typed = row.value !== '' || (!row.stored && row.name !== '');
    if (typed) headers.set(headerName(row), row.value);
  }
  const { signingScheme: scheme, signingSecret: secret } = values;
  const signingChanged =
    scheme !== (stored?.signingScheme ?? 'none') || (scheme !== 'none' && secret !== '');
  return {
    ...(headers.size > 0 && { headers: Object.fromEntries(headers) }),
    ...(signingChanged && { signing: scheme === 'none' ? null : { scheme, secret } }),
  };
}

/** Whether saving would send a stored secret to another origin than the one that it was given for. */
export function movesSecrets(values: FormValues, stored: Destination | null): boolean {
  const url = values.url.trim();
  if (values.kind !== 'http' || !stored?.url || !URL.canParse(url) || isSameOrigin(url, stored.url))
    return false;
  return (
    values.headers.some((row) => row.stored && row.value === '') ||
    (values.signingScheme === stored.signingScheme && values.signingSecret === '')
  );
}

export function toCreateRequest(values: FormValues): Request {
  return {
    slug: values.slug.trim(),
    ...toSettings(values),
    ...toSecrets(values, null),
    ...toContractChanges(values, BLANK_FORM),
  };
}

/** Only what was edited, so that saving never undoes a colleague's change to another field. */
export function toChanges(values: FormValues, stored: Destination): Request {
  const before = toSettings(toFormValues(stored));
  const after = toSettings(values);
  const edited = Object.entries(after).filter(
    ([field, value]) => JSON.stringify(value) !== JSON.stringify(before[field]),
  );
  const changes = Object.fromEntries(edited);
  return {
    ...changes,
    // Left unnamed, a change to financial would overrule the answer that the form shows.
    ...('sensitivity' in changes && { idempotent: after.idempotent }),
    ...toSecrets(values, stored),
    ...toContractChanges(values, toFormValues(stored)),
  };
}

export function toUpdateRequest(values: FormValues, stored: Destination): Request {
  return {
    ...toChanges(values, stored),
    ...(values.keepSecrets && movesSecrets(values, stored) && { keepSecrets: true }),
    ...(values.reason.trim() !== '' && { reason: values.reason }),
  };
}

function findRepeat(names: string[]): string | undefined {
  return names.find((name, index) => name !== '' && names.indexOf(name) !== index);
}

/** What is unanswered, and mistakes that the request could not show. The server checks the rest. */
export function checkForm(values: FormValues, stored: Destination | null): FieldError[] {
  const header = findRepeat(values.headers.map(headerName));
  const status = findRepeat(values.statusMap.map((row) => row.status.trim()));
  const address = values.kind === 'http' ? 'url' : 'queue';
  const checks = [
    values[address].trim() === '' && { field: address, message: 'Required' },
    values.idempotent === '' && { field: 'idempotent', message: 'Choose one' },
    awaitsConfirmation(values) &&
      values.confirmWithinMs.trim() === '' && { field: 'confirmWithinMs', message: 'Required' },
    header !== undefined && { field: `headers.${header}`, message: 'This header is given twice' },
    status !== undefined && { field: `statusMap.${status}`, message: 'This status is given twice' },
    movesSecrets(values, stored) &&
      !values.keepSecrets && {
        field: 'keepSecrets',
        message: 'Tick this, or replace or remove the stored secrets',
      },
  ];
  return [
    ...checks.filter((check) => check !== false),
    ...checkBodyFormat(values),
    ...checkContracts(values),
  ];
}
