import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import split from 'split2';
import { StoreError } from '../store-error';
import { FORMAT_VERSION, headingSchema, lineSchema, type Heading, type Line } from './format';

/** Well above the longest row, which holds a body in hex. */
const LONGEST_LINE = 256 * 1024 * 1024;
const NOT_A_BACKUP = 'This is not a file that “nixie backup create” wrote.';

export function damaged(why: string): StoreError {
  return new StoreError(`The backup is damaged or cut short (${why}). Nothing was restored.`);
}

/** The heading, and the lines after it. gzip's checksum is known only after the last of them. */
export async function readBackup(
  input: Readable,
): Promise<{ heading: Heading; lines: AsyncGenerator<Line> }> {
  // A fault in any of these streams comes out of the iterator.
  const splitter = pipeline(input, createGunzip(), split({ maxLength: LONGEST_LINE }), () => {});
  const texts = splitter[Symbol.asyncIterator]();

  let heading: Heading;
  try {
    heading = headingSchema.parse(JSON.parse(String((await texts.next()).value)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const isGzip = code?.startsWith('Z_') && message !== 'incorrect header check';
    throw isGzip ? damaged(message) : new StoreError(NOT_A_BACKUP);
  }
  if (heading.version > FORMAT_VERSION) {
    throw new StoreError('The backup was made by a newer version of Nixie. Upgrade to use it.');
  }

  async function* parseLines(): AsyncGenerator<Line> {
    try {
      for await (const text of texts) yield lineSchema.parse(JSON.parse(String(text)));
    } catch (error) {
      // A parser's message would quote the line, which may hold a payload.
      const { code, message } = error as NodeJS.ErrnoException;
      throw damaged(code ? message : 'a line cannot be read');
    }
  }
  return { heading, lines: parseLines() };
}
