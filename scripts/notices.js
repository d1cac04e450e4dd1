import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readJson, ROOT } from './project.js';

const IMPORT = /(?:from|import)[ (]'((?:@[\w.-]+\/)?\w[\w.-]*)[/']/g;
/** esbuild heads each module in a bundle with its path. */
const BUNDLED = /(?<=^\/\/ )\S*node_modules\/(@[^/]+\/)?[^/]+/gm;
const NOTICE_FILE = /^(licen[cs]e|notice|copying)/i;
const RULE = `\n\n${'-'.repeat(80)}\n\n`;

function findPackage(name, from) {
  const folder = join(from, 'node_modules', name);
  if (existsSync(join(ROOT, folder, 'package.json'))) return folder;
  return from === '.' ? undefined : findPackage(name, dirname(from));
}

function addWithDependencies(folders, name, from) {
  const folder = findPackage(name, from);
  if (!folder || folders.has(folder)) return;
  folders.add(folder);
  const { dependencies = {} } = readJson(join(folder, 'package.json'));
  for (const needed of Object.keys(dependencies)) addWithDependencies(folders, needed, folder);
}

function readNotice(folder) {
  const { name, version, license = 'see below' } = readJson(join(folder, 'package.json'));
  const texts = readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => read(join(folder, entry.name)).trim());
  return [`${name} ${version} (${license.type ?? license})`, ...texts].join('\n\n');
}

function read(file) {
  return readFileSync(join(ROOT, file), 'utf8');
}

/**
 * Writes the licence of every library in the server's bundles. The console's build does not say what
 * it holds, so for that it takes whatever its sources import, directly or not.
 */
export function writeNotices({ bundles, sources }, path) {
  const folders = new Set();
  for (const file of sources) {
    for (const [, name] of read(file).matchAll(IMPORT)) addWithDependencies(folders, name, '.');
  }
  for (const folder of bundles.flatMap((file) => read(file).match(BUNDLED) ?? [])) {
    folders.add(folder);
  }
  const notices = [...new Set([...folders].map(readNotice))].sort();
  const lead = 'The builds in dist/ and .next/ hold parts of these libraries.';
  writeFileSync(join(ROOT, path), `${[lead, ...notices].join(RULE)}\n`);
}
