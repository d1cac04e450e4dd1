import { ROOT } from './project.js';

/** esbuild's options for the server. Output stays flat in dist/, which is how it finds drizzle/. */
export function bundleOptions(entry) {
  return {
    absWorkingDir: ROOT,
    entryPoints: [entry],
    outdir: 'dist',
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
    logLevel: 'warning',
  };
}
