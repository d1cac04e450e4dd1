import { MAX_REQUEST_BYTES } from '../limits';
import { FileError } from './fields';

/** A row travels to the server in one request. */
export const MAX_ROW_LENGTH = MAX_REQUEST_BYTES;
export const LINE_BREAK = /\r\n?|\n/g;
const HEAD_LENGTH = 65_536;

const NOT_UTF8 =
  'The file is not UTF-8 text. Save a spreadsheet as “CSV UTF-8”, convert UTF-16 or Windows text to UTF-8, and unpack an archive first.';

export function countLineBreaks(text: string): number {
  return text.match(LINE_BREAK)?.length ?? 0;
}

export function rowTooLong(line: number): FileError {
  return new FileError(`The row at line ${line} is over the limit of 64 MiB, or never ends.`);
}

export async function* decodeFile(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (chunk?: Uint8Array): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw new FileError(chunk ? NOT_UTF8 : 'The file is cut off in the middle of a character.');
    }
  };
  for await (const chunk of bytes) yield decode(chunk);
  yield decode();
}

export interface PeekedText {
  /** The start of the file, from which its kind is told. */
  head: string;
  /** The whole text but for its first characters. It can be called once. */
  from(offset: number): AsyncGenerator<string>;
}

export async function peekText(chunks: AsyncGenerator<string>): Promise<PeekedText> {
  let read = '';
  let failure: unknown;
  try {
    while (read.length < HEAD_LENGTH) {
      const next = await chunks.next();
      if (next.done) break;
      read += next.value;
    }
  } catch (error) {
    if (read === '') throw error;
    // It is raised in its place, after the rows that come before it.
    failure = error;
  }
  return {
    head: read.slice(0, HEAD_LENGTH),
    async *from(offset) {
      yield read.slice(offset);
      if (failure) throw failure;
      yield* chunks;
    },
  };
}

export interface Line {
  text: string;
  /** From 1. */
  line: number;
}

/** The first lines of a text, each with where it starts. */
export function firstLines(head: string, count: number): (Line & { offset: number })[] {
  const lines = [];
  for (const match of head.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    lines.push({ text: match[1] ?? '', line: lines.length + 1, offset: match.index });
    if (lines.length === count) break;
  }
  return lines;
}

export async function* readLines(
  chunks: AsyncIterable<string>,
): AsyncGenerator<Line & { unended: boolean }> {
  let line = 1;
  let started = '';
  let afterReturn = false;
  for await (const chunk of chunks) {
    if (chunk === '') continue;
    // A CRLF may be split between two chunks.
    const parts = chunk.slice(afterReturn && chunk.startsWith('\n') ? 1 : 0).split(LINE_BREAK);
    afterReturn = chunk.endsWith('\r');
    const rest = parts.pop() ?? '';
    for (const part of parts) {
      yield { text: started + part, line: line++, unended: false };
      started = '';
    }
    started += rest;
    if (started.length > MAX_ROW_LENGTH) throw rowTooLong(line);
  }
  if (started !== '') yield { text: started, line, unended: true };
}
