import { createServer, type RequestListener } from 'node:http';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type Next from 'next';
import { noteClientAddress, publishToConsole } from '@/server/api/console-bridge';
import { noteFault, traceRequest } from '@/server/api/trace';
import { sessionSecret } from '@/server/services/identity/credentials/session-secret';
import type { Context } from '@/server/services/platform/context';
import type { Listener } from './listen';
import { setPagePolicy } from './security-headers';

export interface RunningConsole {
  handler: RequestListener;
  close(): Promise<void>;
}

/** A build holds the part of Next.js that serves it, and the settings that it was made with. */
function loadNext(dev: boolean): typeof Next {
  if (dev) return createRequire(import.meta.url)('next') as typeof Next;
  const fromBuild = createRequire(new URL('../.next/server/', import.meta.url));
  const { config } = fromBuild('../required-server-files.json') as { config: object };
  // As the server that Next.js writes for a standalone build does.
  process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
  return fromBuild('next') as typeof Next;
}

export async function startConsole(
  ctx: Context,
  listener: Listener,
  { dev }: { dev: boolean },
): Promise<RunningConsole> {
  // Next.js and next-auth read these as they load, so the import has to come after.
  Object.assign(process.env, {
    NODE_ENV: dev ? 'development' : 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    NEXTAUTH_URL: ctx.url,
    NEXTAUTH_SECRET: sessionSecret(ctx.secret),
  });
  publishToConsole(ctx);
  const next = loadNext(dev);

  const { hostname, port } = new URL(listener.localUrl);
  const app = next({
    dev,
    dir: fileURLToPath(new URL('..', import.meta.url)),
    hostname,
    port: Number(port || 80),
    // Next.js takes every request with an Upgrade header from the server it is given. Only hot
    // reloading needs that, and Java's HTTP client offers an upgrade on ordinary API calls.
    httpServer: dev ? listener.server : createServer(),
  });
  await app.prepare();
  const handle = app.getRequestHandler();

  return {
    handler(request, response) {
      noteClientAddress(request);
      setPagePolicy(request, response, { dev });
      handle(request, response).catch((error: unknown) => {
        noteFault(ctx, traceRequest(ctx, request, response), error);
        response.destroy();
      });
    },
    close: () => app.close(),
  };
}
