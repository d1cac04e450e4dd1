import { expect, inject, test } from 'vitest';
import { teams } from '@/db/schema';
import { openStore } from '@/db/store';
import { createDatabase } from '@/test/support/cluster';

test('six stores opened at once on an empty database migrate it once', async () => {
  const database = await createDatabase(inject('clusterUrl'), { migrated: false });
  const open = () => openStore({ databaseUrl: database.url, dataDir: 'unused' });
  const stores = await Promise.all(Array.from({ length: 6 }, open));
  for (const store of stores) {
    expect(await store.db.select({ slug: teams.slug }).from(teams)).toEqual([{ slug: 'default' }]);
    await store.close();
  }
});
