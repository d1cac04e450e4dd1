import { readWorkers } from '../workers/health';
import type { Scrape } from './scrape';

export async function addWorkers({ db, gauge }: Scrape): Promise<void> {
  const workers = await readWorkers(db);
  gauge('nixie_workers', 'Workers heard from in the last 30 seconds.').set(workers.length);
  const lag = gauge(
    'nixie_worker_loop_lag_seconds',
    'How long overdue a good pass of the loop is, in the worker where that is longest.',
    ['loop'],
  );
  const failures = gauge(
    'nixie_worker_loop_failing',
    'Workers in which the last pass of the loop failed.',
    ['loop'],
  );
  for (const { name, lagMs, failing } of workers.flat().sort((a, b) => a.lagMs - b.lagMs)) {
    lag.set({ loop: name }, lagMs / 1000);
    failures.inc({ loop: name }, Number(failing));
  }
}
