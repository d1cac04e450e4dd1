import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';
import postgres from 'postgres';
import { socketOpener } from './embedded-socket';
import { lockFolder, type FolderLock } from './folder-lock';
import type { Connection } from './store';
import { StoreError } from './store-error';

const CLOSE_TIMEOUT_SECONDS = 5;

/**
 * How much a WebAssembly function runs before V8 compiles it again, optimised. At the default, most of
 * PostgreSQL qualifies within seconds, and compiling it costs more than it ever saves.
 */
const TIERING_BUDGET = 300_000_000;

async function takeFolder(dataDir: string): Promise<FolderLock> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    return await lockFolder(dataDir);
  } catch (error) {
    if (error instanceof StoreError) throw error;
    throw new StoreError(`Cannot use the data folder ${dataDir} (${(error as Error).message}).`);
  }
}

/** A new database is made under another name, so a kill during the first start leaves no half. */
async function createDatabase(folder: string): Promise<void> {
  const unfinished = `${folder}.new`;
  await rm(unfinished, { recursive: true, force: true });
  await (await PGlite.create(unfinished)).close();
  await rename(unfinished, folder);
}

async function openDatabase(folder: string): Promise<PGlite> {
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
  try {
    if (!existsSync(folder)) await createDatabase(folder);
    return await PGlite.create(folder);
  } catch (error) {
    const reason = (error as Error).message;
    throw new StoreError(`Cannot open the embedded database in ${folder} (${reason}).`);
  }
}

export async function connectEmbedded(dataDir: string): Promise<Connection> {
  const lock = await takeFolder(dataDir);
  try {
    const database = await openDatabase(join(dataDir, 'database'));
    const client = postgres({
      socket: socketOpener(database),
      user: 'postgres',
      database: 'postgres',
      ssl: false,
      max: 1,
      // The driver would open a second connection to look up a type such as an enum.
      fetch_types: false,
      max_lifetime: null,
      onnotice: () => {},
    });
    const close = async (): Promise<void> => {
      await client.end({ timeout: CLOSE_TIMEOUT_SECONDS });
      await database.close();
      await lock.release();
    };
    return { client, close };
  } catch (error) {
    await lock.release();
    throw error;
  }
}
