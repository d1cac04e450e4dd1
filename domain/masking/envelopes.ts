import { isIndex } from '../json/pointer';

/*
 * An envelope is known by the keys that lead to its payload, and never by its other members. Otherwise a
 * patch could remove one of those, and uncover the payload.
 */
const PAYLOAD_KEYS = new Set([
  // SNS, EventBridge, and Lambda's records of what it was called with.
  ...['Message', 'detail', 'requestPayload', 'Records', 'Sns', 'kinesis', 'body', 'Body'],
  // Firehose, and Kinesis's own API.
  ...['records', 'Data'],
  // MassTransit and Pub/Sub, CloudEvents, Kafka Connect.
  ...['message', 'data', 'data_base64', 'payload'],
  // The arguments of a job, in Celery, Sidekiq and Active Job.
  ...['args', 'kwargs', 'arguments'],
]);

/** The further tasks that a Celery task carries. These are everyday words, so they count only inside an array. */
const TASK_KEYS = new Set([
  ...['chain', 'chord', 'header', 'tasks', 'it'],
  ...['callbacks', 'errbacks', 'options', 'link', 'link_error'],
]);

/** Where a framework writes the consumer's error into the body. It may quote any value of the payload. */
export const ERROR_PATHS = [
  ...['errorMessage', 'stackTrace', 'trace', 'stack', 'cause'].map(
    (key) => `/responsePayload/${key}`,
  ),
  ...['Message', 'StackTrace'].map((name) => `/Headers/NServiceBus.ExceptionInfo.${name}`),
  '/error_message',
];

/** In a patch's path, `*` and `-` stand for indexes. */
export function entersArray(segment: string): boolean {
  return isIndex(segment) || segment === '*' || segment === '-';
}

/** Celery's body is an array, as a batch is. */
export function leadsToPayload(segment: string, isInArray = false): boolean {
  return PAYLOAD_KEYS.has(segment) || entersArray(segment) || (isInArray && TASK_KEYS.has(segment));
}

/** Each depth along a path at which a payload may begin. */
export function listPayloadDepths(path: readonly string[]): number[] {
  const firstArray = path.findIndex(entersArray);
  const end = path.findIndex(
    (segment, depth) => !leadsToPayload(segment, firstArray !== -1 && firstArray < depth),
  );
  return Array.from({ length: (end === -1 ? path.length : end) + 1 }, (_, depth) => depth);
}
