// Given to a process with `--import`, this prints each package of which the process loads a part.
import { writeSync } from 'node:fs';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

/** esbuild heads each module in a bundle with its path. */
const BUNDLED = /(?<=^\/\/ node_modules\/)(@[^/]+\/)?[^/]+/gm;

if (isMainThread) register(import.meta.url);

export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  for (const name of new Set(String(loaded.source).match(BUNDLED))) {
    writeSync(1, `imports ${name}\n`);
  }
  return loaded;
}
