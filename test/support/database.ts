import { inject } from 'vitest';
import { openStore, type Store } from '@/db/store';
import { setClockAhead } from './clock';
import { createDatabase } from './cluster';
import { createDataFolder } from './data-folder';

export interface TestStore extends Store {
  /** Set on PostgreSQL only. */
  databaseUrl?: string;
  dataDir: string;
  /** Moves `nixie_now()` forward for every connection. The clock keeps running. */
  advanceClock(ms: number): Promise<void>;
}

/** A fresh, migrated store on the engine of the running test project. */
export async function createTestStore(): Promise<TestStore> {
  const clusterUrl = inject('clusterUrl');
  const database = clusterUrl ? await createDatabase(clusterUrl) : undefined;
  const folder = await createDataFolder({ migrated: !database });
  const options = { databaseUrl: database?.url, dataDir: folder.path };
  const store = await openStore(options);
  let offsetMs = 0;

  return {
    ...store,
    ...options,
    async advanceClock(ms) {
      offsetMs += ms;
      await setClockAhead(store.db, offsetMs);
    },
    async close() {
      await store.close();
      await database?.drop();
      await folder.remove();
    },
  };
}
