// Given to a process with `--import`, this prints each package that the process imports.
import { writeSync } from 'node:fs';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) register(import.meta.url);

export function resolve(specifier, context, nextResolve) {
  if (!context.parentURL?.includes('/node_modules/')) writeSync(1, `imports ${specifier}\n`);
  return nextResolve(specifier, context);
}
