import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Database } from '@/db/database';
import { matchSecret } from '@/server/services/store/check-secret';
import { StartError } from './start-error';

/** `next` holds the new secret from before a rotation commits until it has replaced `file`. */
export function secretFiles(dataDir: string): { file: string; next: string } {
  return { file: join(dataDir, 'secret'), next: join(dataDir, 'secret.next') };
}

/** A power cut must not take the file's name while PostgreSQL keeps what was encrypted with it. */
async function flushFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

/** The file appears whole or not at all, and of two processes that start together, one's wins. */
async function generateSecret(file: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
  try {
    await link(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    await rm(draft);
  }
  await flushFolder(dirname(file));
}

/** Generates the file if it is missing. */
export async function readSecretFile(file: string): Promise<string> {
  try {
    if (!existsSync(file)) await generateSecret(file);
    const secret = (await readFile(file, 'utf8')).trim();
    if (!secret) throw new Error('the file is empty');
    return secret;
  } catch (error) {
    throw new StartError(
      `Cannot keep a secret in ${file} (${(error as Error).message}). Set NIXIE_SECRET or NIXIE_DATA_DIR.`,
    );
  }
}

/** The last step of a rotation, which the next start takes if the command was killed before it. */
export async function adoptNextSecret(dataDir: string, db: Database): Promise<void> {
  const { file, next } = secretFiles(dataDir);
  const secret = await readFile(next, 'utf8').catch(() => null);
  if (secret === null || (await matchSecret(db, { secret: secret.trim() })) !== 'current') return;
  await rename(next, file).catch((error: NodeJS.ErrnoException) => {
    // Another process that shares the folder got there first.
    if (error.code !== 'ENOENT') throw error;
  });
}
