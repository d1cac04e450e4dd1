import { escapeId } from '@/domain/common/csv-cell';
import type { ExportFacts, ExportFormat } from '@/domain/files/export';
import {
  EXPORT_COLUMNS,
  FILE_FIELDS,
  PART_FIELDS,
  type ExportKey,
  type FileField,
} from '@/domain/files/fields';
import { LINE_ENDINGS_COLUMN, nameLineEndings } from '@/domain/files/line-endings';
import { encodeText, inspectBody } from '@/domain/payloads/body';
import type { Header } from '@/domain/payloads/header';
import { toByteStream } from '../../platform/byte-stream';
import { toIso } from '../../platform/clock';
import { streamCsv, type CsvCell } from '../../platform/csv';
import type { ExportedItem } from './read-items';

/** Escapes can make text six times as long, and a row must fit in a request to be imported. */
const MAX_TEXT_BODY_BYTES = 8 * 1024 * 1024;
/** The most that a report may say. */
const MAX_ATTEMPTS = 1_000_000;
/** A write for each row would cost more than the row. */
const CHUNK_LENGTH = 65_536;

type Fields = Record<Exclude<FileField, 'headers'>, string | number | null> & {
  headers: Header[] | null;
};

function toFields({ item, message, headers, body }: ExportedItem): Fields {
  const text = body && body.length <= MAX_TEXT_BODY_BYTES ? inspectBody(body).text : null;
  return {
    destination: item.destination,
    source: item.source,
    id: item.eventId,
    type: item.eventType,
    time: toIso(item.eventTime),
    ordering_key: item.orderingKey,
    headers,
    // Even JSON goes as a string, so that no tool that reads the file can round its numbers.
    body: text,
    body_base64: body && text === null ? Buffer.from(body).toString('base64') : null,
    status: item.status !== null && item.status < 600 ? item.status : null,
    message,
    category: item.category,
    attempts: Math.min(item.attemptCount, MAX_ATTEMPTS),
    first_attempt_at: toIso(item.firstAttemptAt),
    last_attempt_at: toIso(item.lastAttemptAt),
  };
}

/** Every row says what the whole is, so that no part of a file can pass for something else. */
function toMarks(
  { item, revision, payload }: ExportedItem,
  { masked, rows }: ExportFacts,
): Record<ExportKey, string | number | boolean> {
  const { id, state, owner } = item;
  // A mask may have been added since the export began.
  return {
    id: String(id),
    state,
    owner,
    revision,
    payload,
    masked: masked || payload === 'masked' || payload === 'denied',
    rows,
  };
}

async function* toLines(
  items: AsyncIterable<ExportedItem>,
  facts: ExportFacts,
): AsyncGenerator<Uint8Array> {
  let lines = '';
  for await (const exported of items) {
    const fields = toFields(exported);
    const part = (name: keyof typeof PART_FIELDS): object =>
      Object.fromEntries(
        PART_FIELDS[name].map(([field, key]) => [key, fields[field] ?? undefined]),
      );
    const report = {
      destination: fields.destination,
      event: part('event'),
      failure: part('failure'),
      export: toMarks(exported, facts),
    };
    lines += `${JSON.stringify(report)}\n`;
    if (lines.length < CHUNK_LENGTH) continue;
    yield encodeText(lines);
    lines = '';
  }
  if (lines !== '') yield encodeText(lines);
}

async function* toCsvRows(
  items: AsyncIterable<ExportedItem>,
  facts: ExportFacts,
): AsyncGenerator<Record<string, CsvCell>> {
  for await (const exported of items) {
    const { eventId, orderingKey } = exported.item;
    const fields = toFields(exported);
    const marks = toMarks(exported, facts);
    yield {
      ...fields,
      id: escapeId(eventId),
      ordering_key: orderingKey && escapeId(orderingKey),
      headers: fields.headers && JSON.stringify(fields.headers),
      ...Object.fromEntries(
        Object.entries(EXPORT_COLUMNS).map(([column, key]) => [column, marks[key]]),
      ),
      [LINE_ENDINGS_COLUMN]: nameLineEndings(Object.values(fields)),
    };
  }
}

export function writeExport(
  format: ExportFormat,
  items: AsyncIterable<ExportedItem>,
  facts: ExportFacts,
): ReadableStream<Uint8Array> {
  if (format === 'jsonl') return toByteStream(toLines(items, facts));
  const columns = [...FILE_FIELDS, ...Object.keys(EXPORT_COLUMNS), LINE_ENDINGS_COLUMN];
  return streamCsv(columns, toCsvRows(items, facts));
}
