import type { Field } from '../queries/fields';
import type { TraceValues } from './trace-link';

/** A header or a top-level member of the body, also as CloudEvents, Pub/Sub or NServiceBus prefix it. */
const NAME =
  /^(?:header\.(?:x-|ce[-_]|cloudevents[:_]|googclient_|nservicebus\.)?|body\.)([\w-]+)$/;

/** Azure's SDKs and MassTransit put a `traceparent` under the later names. */
const TRACE_NAMES = ['traceparent', 'diagnosticid', 'mtactivityid'];

/** W3C Trace Context. A later version may add fields. */
const TRACEPARENT =
  /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-[\da-f]{2}(?:-[\w-]*)?$/;

/** Dots alone would climb the link's path, and quotes would end a string in the tool's own query. */
const CORRELATION_ID = /^(?!\.+$|null$)[^\p{C}"'`\\]+$/u;

function listValues(fields: readonly Field[], names: string[]): string[] {
  const named = fields.map(({ name, value }) => ({
    key: NAME.exec(name.toLowerCase())?.[1]?.replace(/[-_]/g, ''),
    value: value?.trim() ?? '',
  }));
  return names.flatMap((name) => named.filter(({ key }) => key === name).map(({ value }) => value));
}

/** The ids in an item's fields, the first of each that is well formed. A hidden field has no value. */
export function readTraceValues(fields: readonly Field[]): TraceValues {
  const [traceparent, traceId, spanId] =
    listValues(fields, TRACE_NAMES)
      .map((value) => TRACEPARENT.exec(value.toLowerCase()))
      .find(Boolean) ?? [];
  const correlationId = listValues(fields, ['correlationid']).find((id) => CORRELATION_ID.test(id));
  return { traceparent, traceId, spanId, correlationId };
}
