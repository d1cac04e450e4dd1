import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleOptions, clientOptions, findLazyCommonJs, POOL_THREAD } from './bundle.js';
import { keepNextRuntime } from './next-runtime.js';
import { writeNotices } from './notices.js';
import { fail, install, ROOT, runPackage, say } from './project.js';

const SHARED = ['domain', 'package-lock.json', 'tsconfig.json'];

const SERVER = {
  inputs: [...SHARED, 'cli', 'db', 'demo', 'server', 'package.json', 'scripts/bundle.js'],
  stamp: 'dist/inputs.sha256',
  async build() {
    const esbuild = await import('esbuild');
    rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
    const { metafile } = await esbuild
      .build({
        ...bundleOptions({ in: 'cli/main.ts', out: 'main' }, POOL_THREAD),
        splitting: true,
        metafile: true,
      })
      .catch(() => fail('Building the server failed. The cause is above.'));
    for (const file of findLazyCommonJs(metafile)) {
      fail(`${file} is CommonJS, so import() cannot load it. Import a module that imports it.`);
    }
  },
};

/** What others write their programs against. */
const CLIENT = {
  inputs: [...SHARED, 'client', 'scripts'],
  stamp: 'dist/client/inputs.sha256',
  async build() {
    const esbuild = await import('esbuild');
    await esbuild.build(clientOptions());
    (await import('./client-types.js')).writeClientTypes();
  },
};

const CONSOLE = {
  inputs: [
    ...SHARED,
    'app',
    'components',
    'public',
    'instrumentation-client.ts',
    'next.config.js',
    'postcss.config.js',
    'scripts/next-runtime.js',
  ],
  stamp: '.next/inputs.sha256',
  build() {
    say('Building the console. This takes a minute or so, and only after a change…');
    const env = { ...process.env, NODE_ENV: 'production', NEXT_TELEMETRY_DISABLED: '1' };
    if (!runPackage('next', ['build'], { env })) {
      fail('Building the console failed. The cause is above.');
    }
    keepNextRuntime();
  },
};

/** Building the server empties dist/, so these follow that too. */
const NOTICES = {
  inputs: [...CONSOLE.inputs, 'scripts/notices.js'],
  stamp: 'dist/notices.sha256',
  build() {
    const bundles = listFiles('dist').filter((file) => file.endsWith('.js'));
    const sources = CONSOLE.inputs.flatMap(listFiles);
    writeNotices({ bundles, sources }, 'dist/THIRD-PARTY-NOTICES.txt');
  },
};

function listFiles(path) {
  const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(join(ROOT, path)).flatMap((name) => listFiles(`${path}/${name}`));
}

/** By content, because a checkout or a copy changes every file's time. */
function hashInputs(inputs) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(listFiles).sort()) {
    hash.update(`${file}\0`).update(readFileSync(join(ROOT, file)));
  }
  return hash.digest('hex');
}

async function buildParts(parts, mayInstall) {
  for (const part of parts) {
    const stamp = join(ROOT, part.stamp);
    const hash = hashInputs(part.inputs);
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) continue;
    if (mayInstall) install();
    rmSync(stamp, { force: true });
    await part.build();
    writeFileSync(stamp, hash);
  }
}

/** Builds whatever is out of date. Without the console it builds only what a worker needs. */
export function build({ mayInstall = true, withConsole = true } = {}) {
  return buildParts(withConsole ? [SERVER, CLIENT, CONSOLE, NOTICES] : [SERVER], mayInstall);
}
