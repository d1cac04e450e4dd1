import { fail } from '@/scripts/project.js';
import { providePostgres } from '@/scripts/provide-tools.js';
import { startCluster } from '@/test/support/cluster';
import { query } from './database';
import { providePeers } from './peers';
import { startReceiver } from './receiver';
import { parentOf } from './usage';

export interface BenchOptions {
  scale: number;
  rounds: number;
  peers: boolean;
  /** The command of another checkout. */
  before?: string;
  /** Of the collectors that are drained. All, unless given. */
  kinds?: string[];
}

/** What all parts share: one PostgreSQL, one receiver, and the sizes. */
export async function startBench(options: BenchOptions) {
  if (!providePostgres()) fail('The benchmark needs PostgreSQL 15 or later.');
  const peersNode = options.peers ? providePeers() : undefined;
  const { url } = await startCluster({ durable: true });
  const [{ pid }] = await query(
    url,
    "select pid from pg_stat_activity where backend_type = 'checkpointer'",
  );
  return {
    scale: options.scale,
    rounds: options.rounds,
    before: options.before,
    kinds: options.kinds,
    size: (full: number) => Math.max(1, Math.round(full * options.scale)),
    /** The Node that runs the peers, unless they are left out. */
    peersNode,
    postgres: { url, pid: parentOf(pid) },
    receiver: await startReceiver(),
  };
}

export type Bench = Awaited<ReturnType<typeof startBench>>;
