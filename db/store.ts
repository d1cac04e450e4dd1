import { drizzle } from 'drizzle-orm/postgres-js';
import type { Sql } from 'postgres';
import type { Database, Engine } from './database';
import { migrate } from './migrate';
import { connectPostgres } from './postgres';

export interface StoreOptions {
  /** Without it, the embedded database runs in `dataDir`. */
  databaseUrl?: string;
  dataDir: string;
}

export interface Store {
  db: Database;
  engine: Engine;
  close(): Promise<void>;
}

export interface Connection {
  client: Sql;
  close(): Promise<void>;
}

async function connect({ databaseUrl, dataDir }: StoreOptions): Promise<Connection> {
  if (databaseUrl) return connectPostgres(databaseUrl);
  const { connectEmbedded } = await import('./embedded');
  return connectEmbedded(dataDir);
}

/** Connects and migrates. What a person can put right is thrown as a `StoreError`. */
export async function openStore(options: StoreOptions): Promise<Store> {
  const { client, close } = await connect(options);
  try {
    await migrate(client);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    db: drizzle(client, { casing: 'snake_case' }),
    engine: options.databaseUrl ? 'postgres' : 'embedded',
    close,
  };
}
