import { build } from '@/scripts/build.js';
import { prepareEmbeddedTemplate } from './data-folder';

/** For tests that run the real command, which must not be older than its source. */
export default async function setup() {
  await build();
  await prepareEmbeddedTemplate();
}
