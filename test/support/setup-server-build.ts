import { build } from '@/scripts/build.js';

/** For tests that run the real command as a worker, which shows no pages. */
export default async function setup() {
  await build({ withConsole: false });
}
