import { invalidField } from '../common/problem';
import { inspectBody } from '../payloads/body';
import type { Header } from '../payloads/header';
import { describeHeaderValue } from '../payloads/header-text';

function readCharset(headers: Header[]): string | null {
  const type = headers.find(([name]) => /^:?content-?type$/i.test(name));
  const label = type && /;\s*charset="?([\w.:-]+)/i.exec(describeHeaderValue(type[1]).text)?.[1];
  try {
    return label && new TextDecoder(label).encoding !== 'utf-8' ? label : null;
  } catch {
    return null;
  }
}

/**
 * Text is stored as UTF-8, which a receiver would misread if the headers name another charset. A body that
 * was already UTF-8 under that label is left as its sender had it.
 */
export function refuseOtherCharset(headers: Header[], before: Uint8Array, text: Uint8Array): void {
  const charset = readCharset(headers);
  if (!charset) return;
  const isMisread = (bytes: Uint8Array): boolean =>
    new TextDecoder(charset).decode(bytes) !== new TextDecoder().decode(bytes);
  if (!isMisread(text) || (isMisread(before) && inspectBody(before).kind !== 'binary')) return;
  throw invalidField(
    'body',
    `Text is stored as UTF-8, but the content type says ${charset}. Change that header, or send bodyBase64`,
  );
}
