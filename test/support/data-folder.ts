import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { prepareDemoFolder } from '@/cli/demo-folder';
import { readMigrations } from '@/db/migrate';
import { openStore } from '@/db/store';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const CACHE = join(ROOT, 'node_modules', '.cache', 'nixie');

function templateFolder() {
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const inputs = [dependencies['@electric-sql/pglite'], ...readMigrations().map((m) => m.hash)];
  const key = createHash('sha256').update(inputs.join()).digest('hex').slice(0, 12);
  return join(CACHE, `embedded-${key}`);
}

/** Making an embedded database takes seconds and copying one does not, so one is kept. */
export async function prepareEmbeddedTemplate() {
  const template = templateFolder();
  if (existsSync(template)) return template;
  mkdirSync(CACHE, { recursive: true });
  const dataDir = mkdtempSync(join(CACHE, 'unfinished-'));
  await (await openStore({ dataDir })).close();
  // Another run may have finished the same work meanwhile.
  if (!existsSync(template)) renameSync(join(dataDir, 'database'), template);
  await rm(dataDir, { recursive: true });
  return template;
}

/** A temporary data folder, holding a migrated embedded database unless `migrated` is false. */
export async function createDataFolder({ migrated = true } = {}) {
  const path = mkdtempSync(join(tmpdir(), 'nixie-test-'));
  if (migrated) {
    cpSync(await prepareEmbeddedTemplate(), join(path, 'database'), { recursive: true });
  }
  return { path, remove: () => rm(path, { recursive: true, force: true }) };
}

/** One that the demo takes as its own, with an empty database for it to seed. */
export async function createDemoFolder() {
  const folder = await createDataFolder({ migrated: false });
  await prepareDemoFolder(folder.path, { reset: false });
  cpSync(await prepareEmbeddedTemplate(), join(folder.path, 'database'), { recursive: true });
  return folder;
}
