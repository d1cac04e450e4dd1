import type { Wording } from '@/components/api/use-edits';
import { summarise } from '@/components/forms/fold';
import { plural } from '@/domain/common/format';
import { SENSITIVITY_LABEL } from '@/domain/destinations/delivery-policy';
import { toLines } from './form-request';
import type { FormValues } from './form-values';

export const SCHEME_LABEL: Record<FormValues['signingScheme'], string> = {
  none: 'Not signed',
  standard: 'Standard Webhooks',
  stripe: 'Stripe',
  github: 'GitHub',
  shopify: 'Shopify',
  slack: 'Slack',
};

const withUnit =
  (unit: string) =>
  (typed: string): string =>
    typed.trim() && `${typed.trim()} ${unit}`;
const seconds = withUnit('s');
const hours = withUnit('h');

export const DESTINATION_WORDING: Wording<FormValues> = {
  headers: (rows) => rows.map(({ name }) => name).join(', '),
  signingScheme: (scheme) => SCHEME_LABEL[scheme],
  sensitivity: (level) => SENSITIVITY_LABEL[level],
  descriptorSet: (file) => file && 'Another file',
  confirmWithinMs: seconds,
  timeoutMs: seconds,
  maxElapsedMs: seconds,
  baseDelayMs: seconds,
  maxDelayMs: seconds,
  responseTimeMs: hours,
};

function count(items: unknown[], noun: string): string | false {
  return items.length > 0 && plural(items.length, noun);
}

export function countPaths(
  values: Record<'maskPaths' | 'visiblePaths', string>,
): (string | false)[] {
  return [
    count(toLines(values.maskPaths), 'masked path'),
    count(toLines(values.visiblePaths), 'visible path'),
  ];
}

/** What each folded part of the form holds, as it is typed. */
export const SUMMARIES = {
  credentials: ({ headers, signingScheme }) =>
    summarise([
      count(headers, 'secret header'),
      signingScheme !== 'none' && `signed as ${SCHEME_LABEL[signingScheme]}`,
    ]),
  replies: ({ statusMap, correctionKeepsWebhookId }) =>
    summarise(
      [
        statusMap.length > 0 && `own meaning for ${statusMap.map((row) => row.status).join(', ')}`,
        !correctionKeepsWebhookId && 'a correction gets a new id',
      ],
      'The usual ones',
    ),
  protection: (values) =>
    summarise(
      [
        ...countPaths(values),
        count(values.sensitivityRules, 'stricter type'),
        values.sensitivity === 'standard' &&
          values.approvalThreshold &&
          `approval above ${values.approvalThreshold} items`,
        values.approvalsRequired === '2' && 'two owners approve',
      ],
      'Nothing added',
    ),
  format: ({ formatKind, formatRows }) =>
    formatKind === ''
      ? 'JSON or text'
      : summarise([
          formatKind,
          count(formatRows, formatKind === 'avro' ? 'schema' : 'message type'),
        ]),
  impact: ({ amountPath }) => (amountPath.trim() ? `Adds up ${amountPath}` : 'No amounts'),
  ownership: ({ ownerRules, team, responseTimeMs }) =>
    summarise([
      `team ${team}`,
      count(ownerRules, 'owner rule'),
      responseTimeMs && `overdue after ${hours(responseTimeMs)}`,
    ]),
  contract: ({ schema, schemas }) =>
    summarise([
      schema.trim() && 'a schema for all events',
      schemas.length > 0 && `${plural(schemas.length, 'schema')} by event type`,
    ]),
  pace: ({ maxRatePerSecond, concurrency, timeoutMs }) =>
    summarise([
      maxRatePerSecond.trim() ? `up to ${maxRatePerSecond} a second` : 'no rate cap',
      `${concurrency} at once`,
      `timeout after ${seconds(timeoutMs)}`,
    ]),
  retries: ({ maxAttempts, maxElapsedMs, baseDelayMs, maxDelayMs }) =>
    summarise(
      [
        maxAttempts && plural(Number(maxAttempts), 'attempt'),
        maxElapsedMs && `within ${seconds(maxElapsedMs)}`,
        baseDelayMs && `first wait ${seconds(baseDelayMs)}`,
        maxDelayMs && `longest wait ${seconds(maxDelayMs)}`,
      ],
      'The defaults',
    ),
} satisfies Record<string, (values: FormValues) => string>;
