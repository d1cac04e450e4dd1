import postgres from 'postgres';
import { createDatabase } from '@/test/support/cluster';
import type { Bench } from './start';

export async function query(url: string, statement: string, parameters: string[] = []) {
  const client = postgres(url, { max: 1, onnotice: () => {} });
  try {
    return await client.unsafe(statement, parameters);
  } finally {
    await client.end();
  }
}

export async function createEmptyDatabase(bench: Bench) {
  const { url, drop } = await createDatabase(bench.postgres.url, { migrated: false });
  return {
    url,
    drop,
    /** Leaves no housekeeping from earlier work to fall due while the clock runs. */
    async settle() {
      await query(url, 'vacuum (analyze)');
      await query(url, 'checkpoint');
    },
    /** Tables and indexes, without the write-ahead log. */
    async readBytes() {
      const [{ bytes }] = await query(url, 'select pg_database_size(current_database()) as bytes');
      return Number(bytes);
    },
  };
}
