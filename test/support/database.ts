import { createReadStream } from 'node:fs';
import { createGzip } from 'node:zlib';
import { inject } from 'vitest';
import { restoreBackup } from '@/db/backup/restore';
import { connectStore, openStore, type Store, type StoreOptions } from '@/db/store';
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

async function refill(options: StoreOptions, backup: URL) {
  const { client, close } = await connectStore(options);
  await client`DROP SCHEMA public CASCADE`;
  await client`CREATE SCHEMA public`;
  await restoreBackup(client, createReadStream(backup).pipe(createGzip()));
  await close();
}

/** A migrated store on the engine of the running test project: fresh, or from an unzipped backup. */
export async function createTestStore(backup?: URL): Promise<TestStore> {
  const clusterUrl = inject('clusterUrl');
  const database = clusterUrl ? await createDatabase(clusterUrl) : undefined;
  const folder = await createDataFolder({ migrated: !database });
  const options = { databaseUrl: database?.url, dataDir: folder.path };
  if (backup) await refill(options, backup);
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
