import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import { listHiddenChanges } from '@/domain/corrections/hidden-changes';
import { sparingError } from '@/domain/frameworks/frameworks';
import { maskBody, maskHeaders, type MaskedBody } from '@/domain/masking/payload';
import { hidesAnything, type MaskPolicy } from '@/domain/masking/policy';
import { maskText, maskTexts, UNKNOWN_VALUES } from '@/domain/masking/text';
import { decodeText, inspectBody, type BodyKind, type Inspected } from '@/domain/payloads/body';
import type { Header } from '@/domain/payloads/header';
import { writeHeaders } from '@/domain/payloads/header-text';
import type { Unpacking } from '@/domain/payloads/packing';
import { maskLink, maskQuery, maskTyped } from '@/domain/queries/mask-typed';
import {
  areHeavy,
  decodeBody,
  listUnmaskable,
  toComparable,
  type Decoded,
} from '../../destinations/payloads/decode';
import { mayBePacked, type PackedBody } from '../../destinations/payloads/packed';
import { HEAVY_BYTES, offload } from '../../platform/pool';
import { payloadTokens } from '../search/tokens';

/* A body may hide a million values, so they stay where they are found: only masked text comes back. */

/** What a policy hides in some bodies, which must be kept out of any text about them. */
export interface Hidden {
  policy: MaskPolicy;
  bodies: PackedBody[];
  /** Values that are in none of the bodies. */
  also?: string[];
}

/** One correction reads a body and its successor several times over. A thread forgets them when it ends. */
const REMEMBERED_BODIES = 2;
const remembered = new Map<string, string[]>();

function findValues(
  bytes: Uint8Array,
  policy: MaskPolicy,
  find = (): string[] => maskBody(bytes, policy, 'values').hiddenValues,
): string[] {
  if (isMainThread || bytes.length <= HEAVY_BYTES) return find();
  const key = hash('sha256', bytes) + JSON.stringify(policy);
  const hiddenValues = remembered.get(key) ?? find();
  remembered.delete(key);
  remembered.set(key, hiddenValues);
  for (const stale of [...remembered.keys()].slice(0, -REMEMBERED_BODIES)) remembered.delete(stale);
  return hiddenValues;
}

interface Values {
  hiddenValues: string[];
  unpackedBytes: number;
}

function valuesOf({ bytes, layers }: Decoded, found: string[]): Values {
  return {
    hiddenValues: layers.length > 0 ? found.concat(listUnmaskable(layers)) : found,
    unpackedBytes: layers.length > 0 ? bytes.length : 0,
  };
}

function readValues(body: PackedBody, policy: MaskPolicy): Values {
  const decoded = decodeBody(body);
  return valuesOf(
    decoded,
    hidesAnything(policy) ? findValues(...sparingError(decoded.bytes, policy)) : [],
  );
}

/** With the payload as it may be shown. */
function readShown(body: PackedBody, policy: MaskPolicy): Values & { shown: Inspected } {
  const decoded = decodeBody(body);
  const plain = inspectBody(decoded.bytes);
  if (!hidesAnything(policy)) return { ...valuesOf(decoded, []), shown: plain };
  const spared = sparingError(decoded.bytes, policy);
  const isSame = spared[0] === decoded.bytes && spared[1] === policy;
  const masked = maskBody(decoded.bytes, policy, isSame ? 'both' : 'bytes', plain);
  // Masked JSON is still JSON, and need not be scanned again.
  const shown: Inspected = masked.masked
    ? { kind: plain.kind === 'json' ? 'json' : 'text', text: decodeText(masked.bytes) }
    : plain;
  const found = findValues(...spared, isSame ? () => masked.hiddenValues : undefined);
  return { ...valuesOf(decoded, found), shown };
}

/** Small bodies can unpack to more values than memory holds. Past this, those of the rest are unknown. */
const MAX_UNPACKED_BYTES = 2 * MAX_BODY_BYTES;

/** A correction leaves most values as they were, and in their order. Gives the stretch that it did not. */
function listChanged(before: string[], after: string[]): string[] {
  let [start, end] = [0, after.length];
  while (start < end && after[start] === before[start]) start += 1;
  const shift = before.length - after.length;
  while (end > start && after[end - 1] === before[end - 1 + shift]) end -= 1;
  return after.slice(start, end);
}

function listValues(
  { policy, bodies, also = [] }: Hidden,
  read = readValues,
  spent = { bytes: 0 },
): string[] {
  if (!hidesAnything(policy)) return also;
  const lists = bodies.map((body) => {
    if (spent.bytes >= MAX_UNPACKED_BYTES) return [UNKNOWN_VALUES];
    const { hiddenValues, unpackedBytes } = read(body, policy);
    spent.bytes += unpackedBytes;
    return body.key === undefined ? hiddenValues : [...hiddenValues, body.key];
  });
  return also.concat(...lists.map((list, index) => listChanged(lists[index - 1] ?? [], list)));
}

/** One list for each. */
function listEach(all: Hidden[]): string[][] {
  const spent = { bytes: 0 };
  return all.map((hidden) => listValues(hidden, readValues, spent));
}

function areLarge(all: Hidden[]): boolean {
  return areHeavy(...all.flatMap(({ bodies }) => bodies));
}

export interface ShownBody extends Pick<MaskedBody, 'bytes' | 'masked'>, Unpacking {}

/** A body's payload: decoded as far as it can be, and masked. */
export const showBody = offload(
  'showBody',
  (body: PackedBody, policy: MaskPolicy | null): ShownBody => {
    const decoded = decodeBody(body);
    const { bytes, masked } = policy
      ? maskBody(decoded.bytes, policy, 'bytes')
      : { bytes: decoded.bytes, masked: false };
    const packing = decoded.layers.map(({ name }) => name);
    return { bytes, masked, packing, undecoded: decoded.undecoded };
  },
  (body, policy) => (policy !== null || mayBePacked(body)) && areHeavy(body),
);

/**
 * The stored bytes, for a download or an export. Where masks apply, a packed body gives its payload
 * instead: its bytes may hold what no mask has seen, such as fields that its schema lacks.
 */
export async function showStored(body: PackedBody, policy: MaskPolicy | null): Promise<ShownBody> {
  if (!policy) return { bytes: body.bytes, masked: false, packing: [], undecoded: null };
  const shown = await showBody(body, policy);
  return { ...shown, masked: shown.masked || shown.packing.length > 0 };
}

export const findBodyKind = offload(
  'findBodyKind',
  (bytes: Uint8Array): BodyKind => inspectBody(bytes).kind,
  (bytes) => bytes.length > HEAVY_BYTES,
);

export const findHiddenChanges = offload(
  'findHiddenChanges',
  (before: PackedBody, after: PackedBody, policy: MaskPolicy): string[] =>
    listHiddenChanges(...toComparable(before, after), policy),
  (before, after) => areHeavy(before, after),
);

/** Error texts, less every hidden value and credential that they repeat. */
export const maskErrors = offload(
  'maskErrors',
  (all: Hidden[], texts: (string | null)[]): (string | null)[] => {
    if (!texts.some(Boolean)) return texts;
    const masked = maskTexts(
      texts.map((text) => text ?? ''),
      Array<string>().concat(...listEach(all)),
    );
    return texts.map((text, index) => text && (masked[index] ?? null));
  },
  areLarge,
);

export async function maskError(
  hidden: Hidden | undefined,
  text: string | null,
): Promise<string | null> {
  const [masked = null] = await maskErrors(hidden ? [hidden] : [], [text]);
  return masked;
}

/** Each list of headers as it may be shown. With nothing hidden they still lose every credential. */
export const maskHeaderLists = offload(
  'maskHeaderLists',
  (hidden: Hidden | undefined, lists: Header[][]): Header[][] => {
    const values = hidden && lists.some(({ length }) => length > 0) ? listValues(hidden) : [];
    return lists.map((headers) => maskHeaders(headers, hidden?.policy ?? null, values));
  },
  (hidden) => hidden !== undefined && areLarge([hidden]),
);

/**
 * What an item is grouped and found by: its error text, masked, and the search tokens of what is visible in
 * its current headers and the `searched` bodies, of which the current one comes first.
 */
export const readForIndex = offload(
  'readForIndex',
  (hidden: Hidden, searched: PackedBody[], text: string | null, headers: Header[]) => {
    const { policy } = hidden;
    const own = searched.map((body) => readShown(body, policy));
    const values = listValues(
      hidden,
      (body) => own[searched.indexOf(body)] ?? readValues(body, policy),
    );
    return {
      maskedMessage: text && maskText(text, values),
      payloadTokens: payloadTokens(
        own.map(({ shown }) => shown),
        maskHeaders(headers, hidesAnything(policy) ? policy : null, values),
      ),
    };
  },
  (hidden, searched, _, headers) =>
    areHeavy(...new Set([...hidden.bodies, ...searched])) ||
    writeHeaders(headers).length > HEAVY_BYTES,
);

/** Whether a further body would hide more of these error texts than is hidden in them now. */
export const hidesMore = offload(
  'hidesMore',
  (hidden: Hidden, body: PackedBody, texts: string[]): boolean => {
    const known = listValues(hidden);
    const added = listChanged(known, readValues(body, hidden.policy).hiddenValues);
    if (added.length === 0) return false;
    return !isDeepStrictEqual(maskTexts(texts, known), maskTexts(texts, known.concat(added)));
  },
  (hidden, body) => areHeavy(body, ...hidden.bodies),
);

const TYPED_FORMS = { query: maskQuery, link: maskLink };
export type TypedForm = keyof typeof TYPED_FORMS;

/** For a note, a reason, a query or a link. `shown` has what all may see even where a body hides it. */
export const maskTypedText = offload(
  'maskTypedText',
  (all: (Hidden & { shown?: (string | null)[] })[], typed: string, form?: TypedForm): string => {
    const values = Array<string>().concat(
      ...listEach(all).map((own, index) =>
        own.filter((value) => !all[index]?.shown?.includes(value)),
      ),
    );
    const mask = (text: string): string => maskTyped(text, values);
    return form ? TYPED_FORMS[form](typed, mask) : mask(typed);
  },
  areLarge,
);
