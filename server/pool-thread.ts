/* The entry of the pool's threads, with every module that offloads work. It is bundled as `#pool-thread`. */
import './services/destinations/contracts/tasks';
import './services/batches/corrections/tasks';
import './services/batches/planning/tasks';
import './services/ingest/webhooks/unpack';
import './services/lifecycle/masks/tasks';

export { runTask as default } from './services/platform/pool';
