import { hash } from 'node:crypto';
import type { SortedHeaders } from '@/domain/brokers/kind';
import { inspectBody, type BodyKind } from '@/domain/payloads/body';
import type { Header } from '@/domain/payloads/header';
import { sortHeaders } from '@/domain/payloads/wire-headers';
import type { Outgoing } from '../connector';
import { sign, type Signable } from './signing';

type Pair = [string, string];
type Signing = Outgoing['destination']['secrets']['signing'];

/** As much of a send as decides the headers that identify it. */
type Identified = Pick<Outgoing, 'event' | 'revision' | 'headers'> & {
  destination: Pick<Outgoing['destination'], 'slug' | 'correctionKeepsWebhookId'>;
};

const CONTENT_TYPES: Record<BodyKind, string | null> = {
  empty: null,
  json: 'application/json',
  text: 'text/plain; charset=utf-8',
  binary: 'application/octet-stream',
};

/** Receivers remember what this gives, so it must never change. */
function digest(...parts: (string | number)[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 32);
}

function find(headers: Pair[], lowerName: string): string | undefined {
  return headers
    .find(([name, value]) => name.toLowerCase() === lowerName && value.trim())?.[1]
    .trim();
}

/** Gives a header one value, in the place of its first stored one. */
function put(headers: Pair[], [name, value]: Pair): Pair[] {
  const isOther = ([other]: Pair): boolean => other.toLowerCase() !== name.toLowerCase();
  const first = headers.findIndex((header) => !isOther(header));
  const stored = headers[first];
  if (!stored) return [...headers, [name, value]];
  return headers.filter(isOther).toSpliced(first, 0, [stored[0], value]);
}

/**
 * The sender's own id where one was stored. Otherwise a digest of the reference: an event's id alone
 * can repeat between sources, and may hold characters that a header cannot.
 */
export function deriveWebhookId(event: { source: string; id: string }, headers: Header[]): string {
  const stored = sortHeaders(headers).kept;
  const own = find(stored, 'webhook-id') ?? find(stored, 'svix-id');
  return own ?? `msg_${digest(event.source, event.id)}`;
}

/** The revision that a send's `webhook-id` is named after, which is 0 for the event's own id. */
export function namedRevision(
  { correctionKeepsWebhookId }: Identified['destination'],
  revision: number,
  webhookRevision?: number | null,
): number {
  return revision > 0 && correctionKeepsWebhookId ? (webhookRevision ?? 0) : revision;
}

/** The `webhook-id` that a revision is sent with. */
export function webhookIdOf({ destination, event, revision, headers }: Identified): string {
  const own = event.webhookId ?? deriveWebhookId(event, headers);
  const namedAfter = namedRevision(destination, revision, event.webhookRevision);
  return namedAfter > 0 ? `${own}_r${namedAfter}` : own;
}

function listIdentity(
  outgoing: Identified,
  stored: Pair[],
): { webhookId: string; headers: Pair[] } {
  const { destination, event, revision } = outgoing;
  const corrected = revision > 0;
  const eventWebhookId = webhookIdOf({ ...outgoing, revision: 0 });
  const webhookId = webhookIdOf(outgoing);
  const renamed = webhookId !== eventWebhookId;
  const key =
    (corrected ? undefined : find(stored, 'idempotency-key')) ??
    digest(event.source, event.id, destination.slug, revision);

  const headers: Pair[] = [
    ['webhook-id', webhookId],
    ['Idempotency-Key', key],
  ];
  if (renamed) headers.push(['nixie-original-webhook-id', eventWebhookId]);
  // Left as they were, these other spellings would have the correction dropped as a repeat.
  if (renamed && find(stored, 'svix-id')) headers.push(['svix-id', webhookId]);
  if (corrected && find(stored, 'x-idempotency-key')) headers.push(['x-idempotency-key', key]);
  return { webhookId, headers };
}

/** What `buildHeaders` does with the stored headers. One whose value it replaces is altered, and not kept. */
export function sortHttpHeaders(send: Identified, secretNames: string[]): SortedHeaders {
  const { kept, dropped } = sortHeaders(send.headers);
  const why = send.revision > 0 ? 'Replaced on a corrected item' : 'Only its first value is sent';
  const replaced = new Map<string, string>();
  for (const [name, value] of listIdentity(send, kept).headers) {
    const lower = name.toLowerCase();
    const others = kept.filter(([, stored]) => stored.trim() !== value);
    if (find(others, lower)) replaced.set(lower, why);
  }
  for (const name of secretNames) {
    if (find(kept, name)) replaced.set(name, 'Replaced by the destination’s own');
  }
  const sorted: SortedHeaders = { kept: [], dropped, altered: [] };
  for (const [name, value] of kept) {
    const note = replaced.get(name.toLowerCase());
    if (note) sorted.altered.push({ name, note });
    else sorted.kept.push([name, value]);
  }
  return sorted;
}

/** Svix, and Shopify's newer events, name these headers differently, and their handlers look only there. */
function respell(signature: Pair[], stored: Pair[]): Pair[] {
  return signature.flatMap(([name, value]): Pair[] => {
    if (name.startsWith('webhook-') && find(stored, 'svix-id')) {
      return [[name.replace('webhook-', 'svix-'), value]];
    }
    const isBare = name.startsWith('X-Shopify-') && find(stored, 'shopify-webhook-id');
    return isBare ? [[name.slice('X-'.length), value]] : [];
  });
}

function listSignature(signing: Signing, signable: Signable, stored: Pair[]): Pair[] {
  const signature = signing ? sign(signing, signable) : [];
  return [...signature, ...respell(signature, stored)];
}

/** Stored headers keep their order and repeats; ours follow, or take the place of a stored one. */
export function buildHeaders(outgoing: Outgoing, now: Date): Pair[] {
  const { body, destination } = outgoing;
  const { kept } = sortHeaders(outgoing.headers);
  const { webhookId, headers: ours } = listIdentity(outgoing, kept);

  const contentType = find(kept, 'content-type') ? null : CONTENT_TYPES[inspectBody(body).kind];
  if (contentType) ours.push(['content-type', contentType]);
  if (!find(kept, 'user-agent')) ours.push(['user-agent', 'Nixie']);
  ours.push(...Object.entries(destination.secrets.headers));
  ours.push(...listSignature(destination.secrets.signing, { webhookId, body, now }, kept));

  return ours.reduce(put, kept);
}

/** Adds someone's own headers and signature to what `buildHeaders` gave without secrets. */
export function addToBuilt(
  built: Pair[],
  { own, signing, body, now }: { own: Pair[]; signing: Signing; body: Uint8Array; now: Date },
): Pair[] {
  const headers = own.reduce(put, built);
  const webhookId = find(headers, 'webhook-id') ?? '';
  return listSignature(signing, { webhookId, body, now }, headers).reduce(put, headers);
}
