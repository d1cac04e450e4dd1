import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lockFolder } from '@/db/folder-lock';
import { EMBEDDED_CHECKPOINT } from './evidence-settings';
import { StartError } from './start-error';

const MARKER = 'DEMO.txt';
const MARKER_TEXT = 'This folder holds the sample data of `nixie demo`. It is safe to delete.\n';

/** The demo's accounts are open to anyone, so its data must never be served for real. */
export function refuseDemoFolder(dataDir: string): void {
  if (existsSync(join(dataDir, MARKER))) {
    throw new StartError(`${dataDir} holds the demo’s data. Set NIXIE_DATA_DIR to another folder.`);
  }
}

async function listFolder(dataDir: string): Promise<string[]> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    return await readdir(dataDir);
  } catch (error) {
    throw new StartError(`Cannot use the data folder ${dataDir} (${(error as Error).message}).`);
  }
}

/** The demo takes only an empty folder or its own, so it can neither open nor erase real data. */
export async function prepareDemoFolder(
  dataDir: string,
  { reset }: { reset: boolean },
): Promise<void> {
  const names = await listFolder(dataDir);
  if (names.length === 0) return writeFile(join(dataDir, MARKER), MARKER_TEXT);
  if (!names.includes(MARKER)) {
    throw new StartError(`${dataDir} holds files that are not the demo’s. Use an empty folder.`);
  }
  if (!reset) return;
  const lock = await lockFolder(dataDir);
  try {
    // A new audit chain would not lead to the old checkpoint, and so would look tampered with.
    await rm(join(dataDir, EMBEDDED_CHECKPOINT), { force: true });
    await rm(join(dataDir, 'database'), { recursive: true, force: true });
  } finally {
    await lock.release();
  }
}
