import { readJson, ROOT } from './project.js';

export const POOL_THREAD = {
  in: 'server/pool-thread.ts',
  out: 'pool-thread',
};

/** Bundled CommonJS libraries call `require` for Node's own modules, and an ES module has none. */
const DEFINE_REQUIRE = `import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url);`;

/**
 * esbuild's options for the server. Output stays flat in dist/, which is how it finds drizzle/.
 * The bundle holds every library but the `dependencies`, which load files of their own as they run.
 */
export function bundleOptions(...entries) {
  return {
    absWorkingDir: ROOT,
    entryPoints: entries,
    outdir: 'dist',
    bundle: true,
    external: Object.keys(readJson('package.json').dependencies),
    // A library's ES modules can be cut down to what is used.
    mainFields: ['module', 'main'],
    banner: { js: DEFINE_REQUIRE },
    platform: 'node',
    format: 'esm',
    target: 'node20',
    logLevel: 'warning',
  };
}

/** The client is one file that imports nothing, so that it also runs outside Node. */
export function clientOptions() {
  return { ...bundleOptions('client/index.ts'), outdir: 'dist/client', banner: {} };
}

/** Split into a chunk of its own, a CommonJS module loses its named exports, and esbuild does not warn. */
export function findLazyCommonJs({ inputs, outputs }) {
  return Object.values(outputs)
    .map(({ entryPoint }) => entryPoint)
    .filter((entry) => inputs[entry]?.format === 'cjs');
}
