import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { build } from './build.js';
import { ROOT } from './project.js';

// npm runs this in the middle of its own install, when a second one must not start. It also runs
// it for `npm pack` in a fresh clone, where nothing has been installed.
const installing = ['install', 'ci'].includes(process.env.npm_command);
const hasTools = existsSync(join(ROOT, 'node_modules', 'esbuild'));
if (hasTools || !installing) await build({ mayInstall: !hasTools });
