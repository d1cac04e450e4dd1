import { build } from './build.js';
import { install } from './project.js';

await build();
install({ dev: false });
// In this process, so that it reads our arguments and gets our signals.
await import('../bin/nixie.js');
