import type { DestinationKind } from '@/domain/brokers/registry';
import type { BodyFormat } from '@/domain/destinations/body-format';
import type { Sensitivity, SigningScheme } from '@/domain/destinations/delivery-policy';
import type { RetryPolicy, StatusMap } from '@/domain/destinations/replies';
import type { SensitivityRule } from '@/domain/destinations/sensitivity-rules';
import type { Destination, DestinationDetail } from '@/domain/setup/destination-replies';

export interface HeaderRow {
  key: number;
  name: string;
  /** Left empty, a stored header keeps its value. */
  value: string;
  stored: boolean;
}

export interface StatusRow {
  key: number;
  status: string;
  meaning: StatusMap[string];
}

export interface SchemaRow {
  key: number;
  type: string;
  schema: string;
}

export interface RuleRow {
  key: number;
  type: string;
  source: string;
  team: string;
}

export interface LevelRow {
  key: number;
  type: string;
  sensitivity: SensitivityRule['sensitivity'];
}

export interface FormatRow {
  key: number;
  /** A Protobuf message's name, or an Avro schema. */
  schema: string;
  type: string;
  schemaId: string;
}

export const HOUR_MS = 3_600_000;

/** The form as it is typed: numbers are text, and times are in seconds. */
export interface FormValues extends Record<keyof RetryPolicy, string> {
  slug: string;
  name: string;
  team: string;
  kind: DestinationKind;
  url: string;
  /** These two take the place of `url`, unless the kind is `http`. */
  collector: string;
  queue: string;
  headers: HeaderRow[];
  /** Named one by one, so that a header which a colleague has just added is not removed too. */
  removedHeaders: string[];
  signingScheme: SigningScheme | 'none';
  signingSecret: string;
  keepSecrets: boolean;
  sensitivity: Sensitivity;
  sensitivityRules: LevelRow[];
  maskPaths: string;
  visiblePaths: string;
  approvalThreshold: string;
  approvalsRequired: string;
  amountPath: string;
  amountUnit: string;
  /** A path, or a currency's code. */
  amountCurrency: string;
  /** Empty until it is answered: the form asks, and does not assume. */
  idempotent: 'yes' | 'no' | '';
  completion: string;
  confirmWithinMs: string;
  probeUrl: string;
  correctionKeepsWebhookId: boolean;
  maxRatePerSecond: string;
  concurrency: string;
  timeoutMs: string;
  statusMap: StatusRow[];
  ownerRules: RuleRow[];
  /** In hours. */
  responseTimeMs: string;
  schema: string;
  schemas: SchemaRow[];
  formatKind: BodyFormat['kind'] | '';
  /** In base64. */
  descriptorSet: string;
  formatRows: FormatRow[];
  reason: string;
}

export const BLANK_FORM: FormValues = {
  slug: '',
  name: '',
  team: 'default',
  kind: 'http',
  url: '',
  collector: '',
  queue: '',
  headers: [],
  removedHeaders: [],
  signingScheme: 'none',
  signingSecret: '',
  keepSecrets: false,
  sensitivity: 'standard',
  sensitivityRules: [],
  maskPaths: '',
  visiblePaths: '',
  approvalThreshold: '',
  approvalsRequired: '1',
  amountPath: '',
  amountUnit: '',
  amountCurrency: '',
  idempotent: '',
  completion: 'handoff',
  confirmWithinMs: '900',
  probeUrl: '',
  correctionKeepsWebhookId: true,
  maxRatePerSecond: '100',
  concurrency: '16',
  timeoutMs: '10',
  maxAttempts: '',
  maxElapsedMs: '',
  baseDelayMs: '',
  maxDelayMs: '',
  statusMap: [],
  ownerRules: [],
  responseTimeMs: '',
  schema: '',
  schemas: [],
  formatKind: '',
  descriptorSet: '',
  formatRows: [],
  reason: '',
};

function inSeconds(ms: number | undefined): string {
  return ms === undefined ? '' : String(ms / 1000);
}

function toFormatRows(format: BodyFormat): FormatRow[] {
  const entries = format.kind === 'avro' ? format.schemas : format.messages;
  return entries.map((entry, key) => ({
    key,
    schema: 'name' in entry ? entry.name : JSON.stringify(entry.schema, null, 2),
    type: entry.type ?? '',
    schemaId: entry.schemaId?.toString() ?? '',
  }));
}

export function toFormValues(
  destination: Destination & Partial<Omit<DestinationDetail, 'can'>>,
): FormValues {
  const { bodyFormat } = destination;
  const { amount, retry, responseTimeMs, schema = null, schemas = {} } = destination;
  const answer = destination.idempotent ? 'yes' : 'no';
  return {
    ...BLANK_FORM,
    slug: destination.slug,
    name: destination.name,
    team: destination.team,
    kind: destination.kind,
    url: destination.url ?? '',
    collector: destination.collector ?? '',
    queue: destination.queue ?? '',
    headers: destination.headerNames.map((name, key) => ({ key, name, value: '', stored: true })),
    signingScheme: destination.signingScheme ?? 'none',
    sensitivity: destination.sensitivity,
    sensitivityRules: destination.sensitivityRules.map((rule, key) => ({ key, ...rule })),
    maskPaths: destination.maskPaths.join('\n'),
    visiblePaths: destination.visiblePaths.join('\n'),
    approvalThreshold: destination.approvalThreshold?.toString() ?? '',
    approvalsRequired: String(destination.approvalsRequired),
    amountPath: amount?.path ?? '',
    amountUnit: amount?.unit ?? '',
    amountCurrency: amount?.currencyPath ?? amount?.currency ?? '',
    idempotent: destination.placeholder ? '' : answer,
    completion: destination.completion,
    confirmWithinMs: inSeconds(destination.confirmWithinMs),
    probeUrl: destination.probeUrl ?? '',
    correctionKeepsWebhookId: destination.correctionKeepsWebhookId,
    maxRatePerSecond: destination.maxRatePerSecond?.toString() ?? '',
    concurrency: String(destination.concurrency),
    timeoutMs: inSeconds(destination.timeoutMs),
    maxAttempts: retry.maxAttempts?.toString() ?? '',
    maxElapsedMs: inSeconds(retry.maxElapsedMs),
    baseDelayMs: inSeconds(retry.baseDelayMs),
    maxDelayMs: inSeconds(retry.maxDelayMs),
    schema: schema === null ? '' : JSON.stringify(schema, null, 2),
    schemas: Object.entries(schemas).map(([type, one], key) => ({
      key,
      type,
      schema: JSON.stringify(one, null, 2),
    })),
    formatKind: bodyFormat?.kind ?? '',
    descriptorSet: bodyFormat?.kind === 'protobuf' ? bodyFormat.descriptorSet : '',
    formatRows: bodyFormat ? toFormatRows(bodyFormat) : [],
    ownerRules: destination.ownerRules.map((rule, key) => ({ key, type: '', source: '', ...rule })),
    responseTimeMs: responseTimeMs === null ? '' : String(responseTimeMs / HOUR_MS),
    statusMap: Object.entries(destination.statusMap).map(([status, meaning], key) => ({
      key,
      status,
      meaning,
    })),
  };
}

export function awaitsConfirmation({ completion }: FormValues): boolean {
  return completion === 'callback' || completion === 'probe';
}

export function nextKey(rows: { key: number }[]): number {
  return Math.max(-1, ...rows.map(({ key }) => key)) + 1;
}
