import { open, rm, type FileHandle } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { CommandError } from './exit';

async function create(file: string): Promise<FileHandle> {
  return open(file, 'wx', 0o600).catch(({ code }: NodeJS.ErrnoException) => {
    const why = code === 'EEXIST' ? 'it exists already' : code;
    throw new CommandError('invalid', `Cannot write ${file} (${why}).`);
  });
}

async function copy(reply: Response, to: Writable): Promise<void> {
  try {
    await pipeline(reply.body as unknown as AsyncIterable<Uint8Array>, to);
  } catch (error) {
    throw new CommandError('failed', `The download was cut short (${(error as Error).message}).`);
  }
}

/** Streams a reply to a new file, or with “-” to stdout. A file that was cut short is removed. */
export async function saveReply(file: string, request: () => Promise<Response>): Promise<void> {
  if (file === '-') return copy(await request(), process.stdout);
  const handle = await create(file);
  try {
    await copy(await request(), handle.createWriteStream());
  } catch (error) {
    await handle.close();
    await rm(file);
    throw error;
  }
}
