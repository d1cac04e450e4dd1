import { decodeBase64 } from '../common/base64';
import { readString } from '../json/scan';
import { TextBuilder } from '../json/text-builder';
import { encodeText, inspectBody } from '../payloads/body';
import type { Header } from '../payloads/header';
import { isKeyHeader } from '../payloads/record-key';
import { withoutCredentials } from './error-headers';
import { findScope, hidesAnything, MASK, type MaskPolicy, type Scope } from './policy';
import { createValueMasker, UNKNOWN_VALUES, type Masker } from './text';
import { decodeUrlEscapes } from './text-readings';
import { walkValues } from './walk';
import { isExposed } from './withhold';

export interface MaskedBody {
  bytes: Uint8Array;
  /** True when something in this body was hidden. */
  masked: boolean;
  /** With the keys beneath a masked path. To be kept out of error text and headers. A long list may have repeats. */
  hiddenValues: string[];
}

/** Headers past this many characters are hidden without being searched for hidden values. */
const MAX_HEADER_TEXT_SEARCHED = 131_072;
/** Past this many, looking for repeats among a body's strings costs more than it saves. */
const MAX_DISTINCT_STRINGS = 10_000;
const WORD = /[\p{L}\p{N}]{1,256}/gu;
const ENCODED_RUN = /[A-Za-z0-9+/]{40}/;
const KEYWORD = /^(true|false|null)$/;
/** These describe the body's form, and say nothing of what is in it. */
const HARMLESS_HEADER =
  /^(content-(type|encoding|language|length)|accept(-encoding)?|user-agent|ce-specversion)$/i;

/** Only one half of the result may be wanted, and each takes about as long. */
type Wanted = 'bytes' | 'values' | 'both';

/** For JSON that lies in this scope. */
export function maskJson(
  bytes: Uint8Array,
  json: string,
  scope: Scope,
  wanted: Wanted,
): MaskedBody {
  const hiddenValues = new Set<string>();
  const further: string[] = [];
  const shown = new TextBuilder();
  let copied = 0;

  walkValues(json, scope, {
    onScalar(token, hidden) {
      if (wanted === 'bytes' || !hidden) return;
      if (token.startsWith('"')) {
        if (hiddenValues.size < MAX_DISTINCT_STRINGS) hiddenValues.add(readString(token));
        else further.push(readString(token));
      } else if (!hiddenValues.has(token) && !KEYWORD.test(token)) {
        hiddenValues.add(token);
        // A receiver that parsed 19.90 quotes it as 19.9.
        hiddenValues.add(String(Number(token)));
      }
    },
    onHiddenKey: (key) => hiddenValues.add(key),
    onUnreadable: () => hiddenValues.add(UNKNOWN_VALUES),
    onHidden(start, end, depth) {
      if (wanted === 'values') return;
      const quote = `${'\\'.repeat(2 ** depth - 1)}"`;
      shown.add(json.slice(copied, start) + quote + MASK + quote);
      copied = end;
    },
  });

  const masked = copied > 0;
  return {
    bytes: masked ? encodeText(shown.toString() + json.slice(copied)) : bytes,
    masked,
    hiddenValues: [...hiddenValues].concat(further),
  };
}

function listWords(bytes: Uint8Array): string[] {
  const text = new TextDecoder().decode(bytes);
  const words = new Set<string>();
  for (const reading of new Set([text, decodeUrlEscapes(text)])) {
    for (const [word] of reading.matchAll(WORD)) words.add(word);
  }
  return [...words];
}

/** Puts the mask in place of each hidden value, and changes no other byte. */
export function maskBody(
  bytes: Uint8Array,
  policy: MaskPolicy,
  wanted: Wanted = 'both',
  { kind, text } = inspectBody(bytes),
): MaskedBody {
  if (kind === 'json' && text !== null) return maskJson(bytes, text, findScope(policy, []), wanted);
  if (kind !== 'empty' && hidesAnything(policy)) {
    // No path can be followed in it, so none of it is known to be safe.
    const hiddenValues = wanted === 'bytes' ? [] : listWords(bytes);
    const isPlainText = text !== null && !ENCODED_RUN.test(text);
    // Its words need not be its values, which may be packed, encoded or cut off.
    if (!policy.undecided || !isPlainText) hiddenValues.push(UNKNOWN_VALUES);
    return { bytes: encodeText(MASK), masked: true, hiddenValues };
  }
  return { bytes, masked: false, hiddenValues: [] };
}

function hideCredentials(header: Header): Header {
  return isExposed(header)
    ? [header[0], { type: 'redacted', value: '' }]
    : withoutCredentials(header);
}

/** A header that comes back as it was shown stands for the stored one, so that no mask becomes data. */
export function restoreCredentials(edited: readonly Header[], stored: readonly Header[]): Header[] {
  const byShown = new Map<string, Header[]>();
  for (const header of stored) {
    const shown = JSON.stringify(hideCredentials(header));
    byShown
      .set(shown, byShown.get(shown) ?? [])
      .get(shown)
      ?.push(header);
  }
  return edited.map((header) => byShown.get(JSON.stringify(header))?.shift() ?? header);
}

/** Headers as they may be shown. With no policy they still lose every credential. */
export function maskHeaders(
  stored: readonly Header[],
  policy: MaskPolicy | null,
  hiddenValues: readonly string[],
): Header[] {
  const headers = stored.map(hideCredentials);
  if (!policy) return headers;
  let search: Masker | undefined;
  let searched = 0;
  const mask = (text: string): string => {
    searched += text.length;
    if (hiddenValues.length > 0 && searched > MAX_HEADER_TEXT_SEARCHED) return MASK;
    return (search ??= createValueMasker(hiddenValues))(text);
  };
  return headers.map(([name, value]): Header => {
    if (value === null || HARMLESS_HEADER.test(name)) return [name, value];
    if (isKeyHeader(name) && hidesAnything(policy)) return [name, MASK];
    if (typeof value === 'string') return [name, policy.hideAll ? MASK : mask(value)];
    if (value.type === 'redacted') return [name, value];
    const text = value.type === 'bytes' ? decodeBytes(value.value) : value.value;
    return [name, policy.hideAll || mask(text) !== text ? MASK : value];
  });
}

function decodeBytes(base64: string): string {
  return new TextDecoder().decode(decodeBase64(base64) ?? encodeText(base64));
}
