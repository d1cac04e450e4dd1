import { build } from './build.js';
import { bundleOptions } from './bundle.js';
import { install, stopWithParent } from './project.js';

stopWithParent();
install();
await build();
const esbuild = await import('esbuild');
// Like dist/, this is one folder below the root, which is how a bundle finds drizzle/.
await esbuild.build({
  ...bundleOptions('chaos/main.ts'),
  outdir: '.nixie-chaos',
  packages: 'external',
});
await import('../.nixie-chaos/main.js');
