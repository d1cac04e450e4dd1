import { FAILURE_HEADER } from './failure-headers';
import { PAYLOAD_HEADER, type DropReason, type Header } from './header';
import type { HeaderValue } from './header-value';

const CREDENTIAL =
  /(^|[-_])(authorization|cookie2?|api[-_]?key|(access|secret|private|subscription|functions|auth)[-_]?key|credentials?|jwt|auth|receipt[-_]?handle)$|(token|secret|password|passwd)$|jwt-assertion$|^x-amzn-oidc-/;
/** These name a request, and are no secret. */
const NOT_CREDENTIAL =
  /(idempotency|dedup|deduplication|correlation|continuation|page|next)[-_]?token$/;

const HOP_BY_HOP =
  /^(:.*|connection|keep-alive|proxy-.*|te|trailers?|transfer-encoding|upgrade|http2-settings|expect|host|content-length|accept-encoding|via|forwarded|x-forwarded-.*|x-real-ip)$/;
/** With the times that they sign, and digests that a correction would make wrong. */
const SIGNATURE =
  /(^|[-_])(signature|hmac)([-_]|$)|^((webhook|svix|x-slack-request)-timestamp|content-md5|(content-|repr-)?digest)$/;
const DEATH =
  /^(x-death$|x-(first|last)-death-|x-(delivery|acquired)-count$|x-exception-|x-original-(exchange|routingkey)$|__(connect|streams)\.errors\.|kafka_(dlt-|original-|exception-|key-exception-)|retry_topic-|deadletter|cloudpubsubdeadletter|x-slack-retry-|(x-)?(expiration|expires|message-ttl)$)/;

const NAME = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
/** A header is bytes on the wire, so a character past Latin-1 has no agreed form there. */
const UNSENDABLE_CHARACTER = /[^\t\x20-\x7e\x80-\xff]/;

/** The same few names come with message after message. */
const verdicts = new Map<string, boolean>();
const MAX_VERDICTS = 1000;
const MAX_REMEMBERED_LENGTH = 128;

export function isCredentialHeader(name: string): boolean {
  const known = verdicts.get(name);
  if (known !== undefined) return known;
  const lower = name.replace(/(?<=[a-z])(?=[A-Z])|\./g, '-').toLowerCase();
  const verdict = CREDENTIAL.test(lower) && !NOT_CREDENTIAL.test(lower);
  if (verdicts.size >= MAX_VERDICTS) verdicts.clear();
  if (name.length <= MAX_REMEMBERED_LENGTH) verdicts.set(name, verdict);
  return verdict;
}

export function isSendableHeader(name: string, value: string): boolean {
  return NAME.test(name) && !UNSENDABLE_CHARACTER.test(value);
}

function toText(value: HeaderValue): string | null {
  if (value === null || typeof value === 'string') return value;
  return ['text', 'number', 'boolean'].includes(value.type) ? value.value : null;
}

/** `Connection` lists further headers that were meant for that connection alone. */
function listConnectionOptions(headers: readonly Header[]): Set<string> {
  const values = headers.filter(([name]) => name.toLowerCase() === 'connection');
  const options = values.flatMap(([, value]) => toText(value)?.split(',') ?? []);
  return new Set(options.map((option) => option.trim().toLowerCase()));
}

/** Leaves out what describes only the connection on which the headers came. */
export function withoutHopByHop<Pair extends Header>(headers: readonly Pair[]): Pair[] {
  const options = listConnectionOptions(headers);
  return headers.filter(([name]) => !isHopByHop(name.toLowerCase(), options));
}

function isHopByHop(lowerName: string, options: Set<string>): boolean {
  return HOP_BY_HOP.test(lowerName) || options.has(lowerName);
}

function findStaleReason([name, value]: Header, options: Set<string>): DropReason | null {
  const lower = name.toLowerCase();
  const redacted = typeof value === 'object' && value?.type === 'redacted';
  if (redacted || isCredentialHeader(name)) return 'credential';
  if (name === PAYLOAD_HEADER) return 'record';
  if (isHopByHop(lower, options)) return 'hop_by_hop';
  if (SIGNATURE.test(lower)) return 'signature';
  return DEATH.test(lower) || FAILURE_HEADER.test(name) ? 'death' : null;
}

/** Which stored headers a replay carries, in their order and with their repeats. */
export function sortHeaders(headers: readonly Header[]): {
  kept: [string, string][];
  dropped: { name: string; reason: DropReason }[];
} {
  const options = listConnectionOptions(headers);
  const kept: [string, string][] = [];
  const dropped: { name: string; reason: DropReason }[] = [];
  for (const header of headers) {
    const [name, value] = header;
    const text = toText(value);
    const reason = findStaleReason(header, options);
    if (!reason && text !== null && isSendableHeader(name, text)) kept.push([name, text]);
    else dropped.push({ name, reason: reason ?? 'unsendable' });
  }
  return { kept, dropped };
}
