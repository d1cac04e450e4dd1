// Loaded into each worker, so that a fault can be aimed at the one that has a request on the wire.
import { subscribe } from 'node:diagnostics_channel';

subscribe('undici:request:create', ({ request }) => {
  request.addHeader('x-sample-sender', String(process.pid));
});
