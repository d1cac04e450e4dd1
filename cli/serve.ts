import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import { openStore, type Store } from '@/db/store';
import { startDemo } from '@/demo/start';
import { startSampleWebhooks } from '@/demo/webhooks';
import { Problem } from '@/domain/problem';
import { createHttpConnector } from '@/server/connectors/http/connector';
import type { Context } from '@/server/services/context';
import { describeFault } from '@/server/services/fault';
import { flushRefusals } from '@/server/services/intake/refusals';
import { prepareFirstAdmin } from '@/server/services/users/prepare-first-admin';
import { startWorker } from '@/server/worker/start';
import { startConsole } from './console';
import { listen } from './listen';
import { routeRequests } from './route-requests';
import { loadSecret } from './secret';
import type { Settings } from './settings';
import { StartError } from './start-error';
import { startText } from './start-text';

interface ServeOptions {
  dev: boolean;
  demo: boolean;
  /** Runs once the port is ours, before the store opens. */
  prepare?: () => Promise<void>;
}

type Stop = () => Promise<unknown>;

const STOP_DEADLINE_MS = 30_000;

async function createContext(
  settings: Settings,
  { db, engine }: Store,
  { url, demo }: Pick<Context, 'url' | 'demo'>,
): Promise<Context> {
  const { allowHosts } = settings;
  const logOptions = {
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  return {
    db,
    engine,
    log: pino(logOptions, destination({ fd: process.stderr.fd, sync: true })),
    secret: await loadSecret(settings, db),
    url,
    allowHosts,
    demo,
    http: createHttpConnector({ allowHosts }),
    random: Math.random,
    signals: new EventTarget(),
  };
}

async function prepareAdmin(ctx: Context, settings: Settings): Promise<string[]> {
  try {
    const { setupUrl } = await prepareFirstAdmin(ctx, settings.admin);
    return setupUrl ? ['Make the first admin with this one-time link:', setupUrl] : [];
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new StartError(`NIXIE_ADMIN_EMAIL or NIXIE_ADMIN_PASSWORD is refused: ${error.message}`);
  }
}

async function stopInReverse(stops: Stop[]): Promise<void> {
  for (const stop of stops.toReversed()) await stop();
}

function stopOnSignals(stops: Stop[], log: Logger): void {
  let stopping = false;
  const stop = (): void => {
    // Under npm one Ctrl-C arrives twice, so a repeat must not cut the stop short.
    if (stopping) return;
    stopping = true;
    setTimeout(() => {
      log.error('Stopping took too long. Unfinished sends will be recovered at the next start');
      process.exit(1);
    }, STOP_DEADLINE_MS);
    stopInReverse(stops).then(
      () => process.exit(0),
      (error: unknown) => {
        log.error({ fault: describeFault(error) }, 'Stopping failed');
        process.exit(1);
      },
    );
  };
  process.on('SIGTERM', stop).on('SIGINT', stop);
}

/** Starts the store, the console, the API and the worker, and runs them until a signal. */
export async function serve(settings: Settings, options: ServeOptions): Promise<void> {
  const { demo } = options;
  const listener = await listen(settings.host, settings.port);
  const { localUrl } = listener;
  const url = settings.url ?? localUrl;
  await options.prepare?.();
  const store = await openStore(settings);
  const stops: Stop[] = [store.close];

  try {
    const ctx = await createContext(settings, store, { url, demo });
    stops.push(() => ctx.http.close());
    stops.push(() => flushRefusals(ctx));

    const notes: string[] = [];
    if (demo) {
      const running = await startDemo(ctx, localUrl);
      stops.push(() => running.stop());
      notes.push(...running.lines);
    } else {
      notes.push(...(await prepareAdmin(ctx, settings)));
    }

    const pages = await startConsole(ctx, listener, options);
    stops.push(pages.close);
    const worker = startWorker(ctx);
    stops.push(() => Promise.all([listener.close(), worker.stop()]));
    listener.answerWith(routeRequests(ctx, pages.handler));
    if (demo) stops.push(startSampleWebhooks(ctx, localUrl));

    stopOnSignals(stops, ctx.log);
    console.log(startText({ settings, url, localUrl, demo, notes }));
  } catch (error) {
    await stopInReverse(stops);
    throw error;
  }
}
