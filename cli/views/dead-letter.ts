import { describeAuditRecord } from '@/domain/audit/sentence';
import { nameAction } from '@/domain/batches/batch';
import { CATEGORY_TEXT, STOP_REASON_TEXT } from '@/domain/causes/category';
import { formatBytes, formatInstant, formatNumber, plural } from '@/domain/common/format';
import { sayViolation } from '@/domain/destinations/contract';
import { describeAttempt, listAttemptFacts } from '@/domain/events/attempt-words';
import { UNFINISHED_STATES } from '@/domain/events/dead-letter';
import { prettyJson } from '@/domain/payloads/body';
import { readBodyReply, type Body } from '@/domain/payloads/body-reply';
import { writeHeaders } from '@/domain/payloads/header-text';
import { sayPacking, UNDECODED_TEXT } from '@/domain/payloads/packing';
import { unfoldJson } from '@/domain/payloads/unfold';
import type { DeadLetterDetail, TimelineEntry } from '@/domain/triage/replies';
import type { Api } from '../client/api';
import { oneLine } from '../client/output';
import { formatFacts, instant, paragraphs, section } from './text';

const PREVIEW_BYTES = 16 * 1024;
const QUOTE_WIDTH = 200;
const ERROR_LINES = 30;

/** Its text is laid out, if it is JSON. */
export type BodyPreview = Omit<Body, 'bytes' | 'kind'>;

export async function readPreview(api: Api, id: string, revision: number): Promise<BodyPreview> {
  const query = { revision, decoded: 'true', maxBytes: PREVIEW_BYTES };
  const { text, packing, undecoded, sizeBytes, cut, masked } = await readBodyReply(
    await api.request('GET', `/dead-letters/${id}/body`, { query }),
  );
  return { packing, undecoded, text: text && unfoldJson(prettyJson(text)), sizeBytes, cut, masked };
}

function tell(entry: TimelineEntry): [title: string, quote: string | null] {
  switch (entry.kind) {
    case 'attempt': {
      const facts = listAttemptFacts(entry.attempt);
      return [describeAttempt(entry.attempt) + (facts && ` (${facts})`), entry.attempt.message];
    }
    case 'decision':
      return [
        `${entry.record.actor.name} ${describeAuditRecord(entry.record)}`,
        entry.record.reason,
      ];
    case 'outcome':
      return [
        `Batch ${entry.batchId}, to ${nameAction(entry.action)}: ${entry.outcome}`,
        entry.detail,
      ];
    case 'conflict':
      return ['It was reported again with a different body', null];
  }
}

function formatEntry(entry: TimelineEntry): string {
  const [title, quote] = tell(entry);
  const said = quote ? `: ${oneLine(quote, QUOTE_WIDTH)}` : '';
  return `${formatInstant(entry.at, 'utc')}  ${oneLine(title)}${said}`;
}

function formatBody(revision: number, body: BodyPreview): string {
  const { text, sizeBytes, cut, masked, packing, undecoded } = body;
  const notes = [
    revision === 0 ? 'original' : `revision ${revision}`,
    formatBytes(sizeBytes),
    packing.length > 0 && `decoded from ${sayPacking(packing)}`,
    masked && 'some values hidden: see --reveal',
    cut && 'the start only: see --body',
  ];
  const shown = text === null ? 'It is not text. Use --body to save it.' : text || 'It is empty.';
  return section(
    `Body (${notes.filter(Boolean).join(', ')})`,
    undecoded ? [`Not decoded. ${UNDECODED_TEXT[undecoded]}`, shown] : [shown],
  );
}

function listErrorLines(message: string): string[] {
  const lines = message.split('\n').filter((line) => line.trim() !== '');
  const hidden = lines.length - ERROR_LINES;
  return [
    ...lines
      .slice(0, ERROR_LINES)
      .map((line) => (/^\s/.test(line) ? '  ' : '') + oneLine(line, 10 * QUOTE_WIDTH)),
    ...(hidden > 0 ? [`… and ${plural(hidden, 'more line')}: see --json`] : []),
  ];
}

/** So that stored text cannot pass for one of the item's facts. */
function markAsQuoted(line: string): string {
  return `> ${line}`;
}

/** `body` is the preview of `revision`, or why there is none. */
export function formatDeadLetter(
  item: DeadLetterDetail,
  revision: number,
  body: BodyPreview | string,
): string {
  const { event, state, resolution, batchId, status } = item;
  const headers = item.revisions.find((one) => one.revision === revision)?.headers ?? [];
  const errorLines = listErrorLines(item.message ?? '');
  const facts = formatFacts([
    ['State', [state, resolution, batchId && `in batch ${batchId}`].filter(Boolean).join(', ')],
    ['Category', CATEGORY_TEXT[item.category].label + (status ? `, status ${status}` : '')],
    ['Error', errorLines.length === 1 && errorLines[0]],
    ['Stopped', STOP_REASON_TEXT[item.stopReason]],
    ['Next step', UNFINISHED_STATES.some((one) => one === state) && item.nextStep],
    ['Event', `${event.source} ${event.id}`],
    ['Type', event.type],
    ['Ordering key', event.orderingKey],
    ['Destination', `${item.destination} (${item.sensitivity})`],
    ['Owner', item.owner],
    ['Group', item.groupId],
    ['Legal hold', (item.legalHold ?? item.destinationLegalHold)?.reason ?? null],
    ['Attempts', formatNumber(item.attemptCount)],
    ['First', instant(item.firstAttemptAt)],
    ['Latest', instant(item.lastAttemptAt)],
    [
      'Warning',
      item.hasUnknownOutcome && 'An attempt may have been processed without our knowing.',
    ],
  ]);
  const violations = item.contract?.violations ?? [];
  return paragraphs(
    section(`Dead letter ${item.id}: ${oneLine(item.cause)}`, [facts]),
    errorLines.length > 1 && section('Error', errorLines.map(markAsQuoted)),
    section(
      'Contract violations',
      violations.map((violation) => oneLine(sayViolation(violation))),
    ),
    section(
      'Headers',
      headers.map((header) => oneLine(writeHeaders([header]))),
    ),
    typeof body === 'string' ? body : formatBody(revision, body),
    section(item.timelineCut ? 'Latest history' : 'History', item.timeline.map(formatEntry)),
  );
}
