import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { pino } from 'pino';
import { grants, teams, users } from '@/db/schema';
import type { Role } from '@/domain/access/roles';
import { createApi } from '@/server/api/app';
import { createHealth } from '@/server/api/health';
import { createIntake, INTAKE_PATH } from '@/server/api/intake';
import { createMcp, MCP_PATH } from '@/server/api/mcp';
import { createHttpConnector } from '@/server/connectors/http/connector';
import { loadUserActor } from '@/server/services/identity/people/load-actor';
import { createToken } from '@/server/services/identity/tokens/create';
import { flushRefusals } from '@/server/services/ingest/endpoints/refusals';
import type { Context } from '@/server/services/platform/context';
import { startWorker } from '@/server/worker/start';
import { createClient, type Client } from './client';
import { createTestStore, type TestStore } from './database';

export interface Nixie {
  url: string;
  ctx: Context;
  store: TestStore;
  admin: Client;
  /** A new person with one role, in one team or in all. The team is made if it is missing. */
  person(role: Role, team?: string): Promise<Client>;
  close(): Promise<void>;
}

/** The real API in this process, on a loopback port, over a fresh store. */
export async function startNixie(options: { worker?: boolean; from?: URL } = {}): Promise<Nixie> {
  const store = await createTestStore(options.from);
  const server = createServer().listen(0, '127.0.0.1');
  // A test may pause for longer than an idle connection lasts, and then race with its closing.
  server.keepAliveTimeout = 0;
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const ctx: Context = {
    db: store.db,
    engine: store.engine,
    log: pino({ level: 'error' }),
    secret: 'a sample secret that only tests use',
    url,
    allowHosts: null,
    demo: false,
    http: createHttpConnector({ allowHosts: null }),
    random: Math.random,
    signals: new EventTarget(),
  };
  const api = getRequestListener(createApi(ctx).fetch);
  const intake = getRequestListener(createIntake(ctx).fetch);
  const mcp = getRequestListener(createMcp(ctx).fetch);
  const health = getRequestListener(createHealth(ctx).fetch);
  server.on('request', (request, response) => {
    if (/^\/(healthz|readyz|metrics)$/.test(request.url!)) return health(request, response);
    if (MCP_PATH.test(request.url!)) return mcp(request, response);
    return (INTAKE_PATH.test(request.url!) ? intake : api)(request, response);
  });
  const worker = options.worker ? startWorker(ctx) : null;
  let people = 0;

  /** Stored directly and with no password, since hashing one is slow on purpose. */
  async function person(role: Role, team?: string): Promise<Client> {
    people += 1;
    const email = `${role}-${people}@example.com`;
    const name = `Sample ${role} ${people}`;
    if (team) await ctx.db.insert(teams).values({ slug: team, name: team }).onConflictDoNothing();
    const [{ id }] = await ctx.db.insert(users).values({ email, name }).returning();
    await ctx.db.insert(grants).values({ userId: id, role, team });
    const actor = await loadUserActor(ctx.db, id);
    const { token } = await createToken(ctx, actor!, { name: 'Sample token' });
    return createClient(url, { id, email, token });
  }

  return {
    url,
    ctx,
    store,
    person,
    admin: await person('admin'),
    async close() {
      await worker?.stop();
      server.close();
      server.closeAllConnections();
      await flushRefusals(ctx);
      await ctx.http.close();
      await store.close();
    },
  };
}
