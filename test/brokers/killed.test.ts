import postgres from 'postgres';
import { expect, test } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { collectFrom, fill, FIXTURES, forTest } from '../support/brokers';
import { backlogOf, sampleOrders } from '../support/brokers/fixture';
import { until } from '../support/driver';
import { startNixie } from '../support/nixie';
import { startNixieProcess } from '../support/process';

const TOTAL = 560;
/** More than a page, so that some are committed and some are in hand. */
const STALL_AFTER = 520;
const CLIENTS = {
  rabbitmq: ['amqplib'],
  sqs: ['@aws-sdk/client-sqs'],
  pubsub: [],
  bullmq: ['bullmq', 'ioredis'],
  sidekiq: ['ioredis'],
  postgres: [],
  kafka: ['lz4js', 'snappyjs', 'zstddec'],
};
const LOG_IMPORTS = `--import=${new URL('../support/log-imports.js', import.meta.url)}`;

function listClients(output: string) {
  return [...new Set(Object.values(CLIENTS).flat())].filter((name) =>
    output.includes(`imports ${name}\n`),
  );
}

test.concurrent.for(COLLECTOR_KINDS)(
  'a process loads only the client for %s, and killing it during a drain loses nothing',
  async (kind, t) => {
    const fixture = await forTest(t, FIXTURES[kind]());
    const nixie = await forTest(t, startNixie());
    const { databaseUrl, dataDir } = nixie.store;
    const sql = postgres(databaseUrl, { max: 1 });
    t.onTestFinished(() => sql.end());
    async function startWorker() {
      const env = {
        DATABASE_URL: databaseUrl,
        NIXIE_DATA_DIR: dataDir,
        NIXIE_SECRET: nixie.ctx.secret,
      };
      const worker = await startNixieProcess({
        args: ['serve', '--role', 'worker'],
        env: { ...env, NODE_OPTIONS: LOG_IMPORTS },
      });
      t.onTestFinished(async () => void (await worker.kill()));
      return worker;
    }
    const readBodies = async () =>
      (await sql`SELECT body FROM events`).map(({ body }) => body.toString()).sort();

    await sql`SELECT pg_advisory_lock(6)`;
    await sql.unsafe(`
      CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF (SELECT count(*) FROM events) > ${STALL_AFTER} THEN PERFORM pg_advisory_xact_lock(6); END IF;
        RETURN NULL;
      END $$;
      CREATE TRIGGER stall AFTER INSERT ON events FOR EACH STATEMENT EXECUTE FUNCTION stall()`);
    const orders = sampleOrders(TOTAL, kind);
    const [first] = await Promise.all([startWorker(), fill(fixture, orders)]);
    expect(first.output()).toContain('imports hono\n');
    expect(listClients(first.output())).toEqual([]);

    const { reaches } = await collectFrom(t, nixie, fixture);
    await until(async () => {
      const stalled = await sql`
        SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()`;
      expect(stalled).toHaveLength(1);
    });
    await first.kill();
    expect(listClients(first.output())).toEqual(CLIENTS[kind]);
    await sql`SELECT pg_advisory_unlock(6)`;
    const storedCount = (await readBodies()).length;
    expect(storedCount).toBeGreaterThan(0);
    expect(storedCount).toBeLessThan(TOTAL);

    await startWorker();
    await until(async () => expect(await sql`SELECT FROM dead_letters`).toHaveLength(TOTAL));
    await reaches({ health: 'healthy', backlog: backlogOf(kind, 0) });
    expect(await readBodies()).toEqual(orders.toSorted());
    await until(async () =>
      expect(await fixture.countDead()).toBe(BROKER_KINDS[kind].removes ? 0 : TOTAL),
    );
  },
);
