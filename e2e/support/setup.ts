import { startCluster } from '@/test/support/cluster';
import build from '@/test/support/setup-build';

export default async function setup() {
  await build();
  const cluster = await startCluster();
  process.env.E2E_CLUSTER_URL = cluster.url;
  return cluster.stop;
}
