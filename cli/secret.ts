import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Database } from '@/db/database';
import { checkSecret } from '@/server/services/store/check-secret';
import type { Settings } from './settings';
import { StartError } from './start-error';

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
}

async function readSecretFile(file: string): Promise<string> {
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

/** With the wrong secret Nixie would start, and then fail to open every stored credential. */
export async function loadSecret(settings: Settings, db: Database): Promise<string> {
  const file = join(settings.dataDir, 'secret');
  const secret = settings.secret ?? (await readSecretFile(file));
  if (await checkSecret(db, secret)) return secret;
  const source = settings.secret ? 'NIXIE_SECRET' : `The secret in ${file}`;
  throw new StartError(
    `${source} is not the one this database was set up with. Set NIXIE_SECRET to that one; if Nixie generated it, it is the file “secret” in the first data folder.`,
  );
}
