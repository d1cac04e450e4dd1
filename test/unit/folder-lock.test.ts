import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { prepareDemoFolder } from '@/cli/demo-folder';
import { lockFolder } from '@/db/folder-lock';
import { createDataFolder } from '@/test/support/data-folder';

let folder;
beforeEach(async () => {
  folder = await createDataFolder({ migrated: false });
});
afterEach(() => folder.remove());

test.each([
  ['short', 'data'],
  ['too long for a socket', 'deep'.repeat(40)],
])('a folder whose path is %s has one holder at a time', async (_, name) => {
  const dataDir = join(folder.path, name);
  mkdirSync(dataDir);
  const lock = await lockFolder(dataDir);
  expect(statSync(join(dataDir, 'run')).mode & 0o777).toBe(0o700);
  await expect(lockFolder(dataDir)).rejects.toThrow('in use');
  await lock.release();
  await (await lockFolder(dataDir)).release();
});

test('of many that ask at once, no two get the folder', async () => {
  const results = await Promise.allSettled(
    Array.from({ length: 8 }, () => lockFolder(folder.path)),
  );
  const held = results.filter(({ status }) => status === 'fulfilled');
  for (const { value } of held) await value.release();
  expect(held.length).toBeLessThanOrEqual(1);
});

test('the demo is reset only when asked, and not while it runs', async () => {
  const database = join(folder.path, 'database');
  await prepareDemoFolder(folder.path, { reset: false });
  writeFileSync(database, '');
  await prepareDemoFolder(folder.path, { reset: false });

  const lock = await lockFolder(folder.path);
  await expect(prepareDemoFolder(folder.path, { reset: true })).rejects.toThrow('in use');
  expect(existsSync(database)).toBe(true);
  await lock.release();

  await prepareDemoFolder(folder.path, { reset: true });
  expect(existsSync(database)).toBe(false);
});
