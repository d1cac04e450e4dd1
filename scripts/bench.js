import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundleOptions } from './bundle.js';
import { install, ROOT, stopWithParent } from './project.js';

/** The benchmark borrows the tests' helpers, which find files relative to their own source. */
const keepSourceUrls = {
  name: 'keep-source-urls',
  setup(bundler) {
    bundler.onLoad({ filter: /\.[jt]s$/ }, ({ path }) => {
      const url = JSON.stringify(pathToFileURL(path));
      return {
        contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', url),
        loader: 'ts',
      };
    });
  },
};

stopWithParent();
install();
const outdir = join(ROOT, 'node_modules', '.cache', 'nixie', 'bench');
const esbuild = await import('esbuild');
await esbuild.build({
  ...bundleOptions('bench/main.ts'),
  outdir,
  packages: 'external',
  outExtension: { '.js': '.mjs' },
  plugins: [keepSourceUrls],
});
await import(pathToFileURL(join(outdir, 'main.mjs')));
