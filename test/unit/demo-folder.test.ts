import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { prepareDemoFolder } from '@/cli/demo-folder';
import { EMBEDDED_CHECKPOINT } from '@/cli/evidence-settings';

test('resetting the demo removes the audit checkpoint with the chain that led to it', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'nixie-demo-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await prepareDemoFolder(folder, { reset: false });
  await mkdir(join(folder, 'database'));
  await writeFile(join(folder, EMBEDDED_CHECKPOINT), '{}');

  await prepareDemoFolder(folder, { reset: false });
  expect(await readdir(folder)).toContain(EMBEDDED_CHECKPOINT);
  await prepareDemoFolder(folder, { reset: true });
  const left = await readdir(folder);
  expect(left).not.toContain(EMBEDDED_CHECKPOINT);
  expect(left).not.toContain('database');
});
