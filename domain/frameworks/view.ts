import { decodeBase64 } from '../common/base64';
import { JsonCursor } from '../json/cursor';
import { extendPointer, splitPointer } from '../json/pointer';
import { scanJson } from '../json/scan';
import { decodeText } from '../payloads/body';
import type { Header } from '../payloads/header';
import type { HeaderValue } from '../payloads/header-value';

/** Twice the most that SQS carries. A larger body is not searched for an envelope. */
export const MAX_READ_BYTES = 2 * 1024 * 1024;

export function openJson(text: string | null | undefined): JsonCursor | undefined {
  const json = text ? scanJson(text) : null;
  return json ? new JsonCursor(json) : undefined;
}

const membersOf = new WeakMap<JsonCursor, Map<string, JsonCursor>>();

/** Each container is gone through once, however many readers ask about it. */
function listMembers(value: JsonCursor): Map<string, JsonCursor> {
  const members =
    membersOf.get(value) ??
    new Map((value.kind === 'string' ? openJson(value.string) : value)?.entries());
  membersOf.set(value, members);
  return members;
}

/** Follows a JSON Pointer, which goes on into a string that holds JSON. */
export function follow(root: JsonCursor | undefined, pointer: string): JsonCursor | undefined {
  return splitPointer(pointer).reduce(
    (value, segment) => value && listMembers(value).get(segment),
    root,
  );
}

/** A string's own text, and any other value as it was written. Null and empty are as absent. */
export function textAt(root: JsonCursor | undefined, pointer: string): string | undefined {
  const value = follow(root, pointer);
  return (value?.kind !== 'null' && value?.text) || undefined;
}

function toText(value: HeaderValue): string | undefined {
  if (value === null || typeof value === 'string') return value ?? undefined;
  if (value.type === 'redacted') return undefined;
  // A trace that its writer cut in the middle of a character arrives as bytes.
  const bytes = value.type === 'bytes' ? decodeBase64(value.value) : null;
  return bytes ? new TextDecoder().decode(bytes) : value.value;
}

/** A message as readers ask about it. Its body is decoded and scanned at most once, and only if need be. */
export class MessageView {
  private decoded: { text: string; json?: { root: JsonCursor | undefined } } | undefined;

  constructor(
    readonly headers: readonly Header[],
    private readonly body: Uint8Array | null,
  ) {}

  /** The first of that name, even if it is empty. */
  rawHeader(name: string): string | undefined {
    const header = this.headers.find(([other]) => other === name);
    return header && toText(header[1]);
  }

  header(name: string): string | undefined {
    return this.rawHeader(name) || undefined;
  }

  allHeaders(name: string): string[] {
    const named = this.headers.filter(([other]) => other === name);
    return named.flatMap(([, value]) => toText(value) || []);
  }

  private decode(): NonNullable<MessageView['decoded']> {
    const { body } = this;
    return (this.decoded ??= {
      text: (body && body.length <= MAX_READ_BYTES && decodeText(body)) || '',
    });
  }

  /** Empty for a body that is binary or too large. */
  get text(): string {
    return this.decode().text;
  }

  /** The body, if it is JSON and has this word anywhere. Most bodies are ruled out without a scan. */
  json(telltale = ''): JsonCursor | undefined {
    const decoded = this.decode();
    if (!decoded.text.includes(telltale)) return undefined;
    return (decoded.json ??= { root: openJson(decoded.text) }).root;
  }
}

const MAX_POINTERS = 200;
const MAX_POINTER_DEPTH = 4;

/** Pointers to the members of an object, the shallowest first. */
export function listPointers(root: JsonCursor | undefined): string[] {
  const found = [{ pointer: '', value: root, depth: 0 }];
  for (const { pointer, value, depth } of found) {
    const container = value?.string?.startsWith('{') ? openJson(value.string) : value;
    if (container?.kind !== 'object' || depth === MAX_POINTER_DEPTH) continue;
    for (const [key, member] of container.entries()) {
      if (found.length > MAX_POINTERS) break;
      found.push({ pointer: extendPointer(pointer, key), value: member, depth: depth + 1 });
    }
  }
  return found.slice(1).map(({ pointer }) => pointer);
}
