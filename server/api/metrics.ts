import { METRICS_TYPE, readMetrics } from '@/server/services/insight/metrics/read';
import { identify } from './authenticate';
import type { Call } from './routes';
import { enforceTokenLimits } from './token-limits';

export async function serveMetrics(c: Call): Promise<Response> {
  await identify(c);
  enforceTokenLimits(c.var.actor, {
    method: 'GET',
    line: 'GET /metrics',
    access: ['configure:all', 'scope:metrics'],
  });
  const text = await readMetrics(c.var.ctx, c.var.actor);
  return c.body(text, 200, { 'content-type': METRICS_TYPE, 'cache-control': 'no-store' });
}
