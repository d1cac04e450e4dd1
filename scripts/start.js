import { build } from './build.js';
import { install, stopWithParent } from './project.js';

stopWithParent();
await build();
install({ dev: false });
// In this process, so that it reads our arguments and gets our signals.
await import('../bin/nixie.js');
