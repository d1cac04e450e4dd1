import { cpSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './project.js';

const STANDALONE = join(ROOT, '.next/standalone');
/** Built pages find it here, and the development server's pages, in .next/dev, do not. */
const RUNTIME = join(ROOT, '.next/server/node_modules');
const COMPILED = 'next/dist/compiled';

/** These resize images, which the console never asks for, and are built for one platform. */
const IMAGE_TOOLS = /^(sharp|@img|detect-libc|semver|@next[\\/]safe-image-optimization.*)$/;

function listPackages(folder) {
  return readdirSync(folder).flatMap((name) =>
    name.startsWith('@')
      ? [name, ...readdirSync(join(folder, name)).map((inner) => join(name, inner))]
      : [name],
  );
}

/**
 * Keeps the files of Next.js that its build traced as needed to serve the pages. The package holds
 * them in place of a dependency on Next.js, most of which is its compiler.
 */
export function keepNextRuntime() {
  renameSync(join(STANDALONE, 'node_modules'), RUNTIME);
  rmSync(STANDALONE, { recursive: true });
  for (const name of listPackages(RUNTIME).filter((found) => IMAGE_TOOLS.test(found))) {
    rmSync(join(RUNTIME, name), { recursive: true, force: true });
  }
  // Next.js holds copies of other libraries, and tracing leaves their licences behind.
  for (const name of listPackages(join(ROOT, 'node_modules', COMPILED))) {
    const licence = join(ROOT, 'node_modules', COMPILED, name, 'LICENSE');
    if (existsSync(licence)) cpSync(licence, join(RUNTIME, COMPILED, name, 'LICENSE'));
  }
}
