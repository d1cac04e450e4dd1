import { collectors, type CollectorRow } from '@/db/schema';
import { refuseBrokerUrl } from '@/domain/brokers/collector-address';
import type { BlindSpot } from '@/domain/brokers/unseen';
import type { Json } from '@/domain/common/json-value';
import { BrokerError, type Connection, type Reader } from '@/server/connectors/broker';
import { withinMs } from '@/server/connectors/broker-failure';
import { createCheckedLookup } from '@/server/connectors/http/lookup';
import { loadBroker } from '@/server/connectors/registry';
import type { Context } from '../../platform/context';
import { seal, unlessUnopened, UnopenedSecret, unseal } from '../../platform/secrets';

const OPEN_TIMEOUT_MS = 15_000;

type Credentials = Connection['credentials'];
export type Reachable = Pick<
  CollectorRow,
  'slug' | 'kind' | 'url' | 'queue' | 'options' | 'secrets'
>;

export function sealCredentials(
  ctx: Context,
  slug: string,
  credentials: Credentials,
): Pick<CollectorRow, 'secrets' | 'credentialNames'> {
  return {
    secrets: seal(ctx, collectors.secrets, slug, credentials),
    credentialNames: Object.keys(credentials).sort(),
  };
}

/** Null when they do not open. */
export function openCredentials(ctx: Context, { slug, secrets }: Reachable): Credentials | null {
  if (secrets === null) return {};
  return unlessUnopened(() => unseal(ctx, collectors.secrets, slug, secrets) as Credentials);
}

/** The address is judged at each use, since `NIXIE_ALLOW_HOSTS` may have changed since it was set. */
export function connectionOf(ctx: Context, collector: Reachable): Connection {
  const { kind, url, queue, options } = collector;
  const refusal = refuseBrokerUrl(kind, url, ctx.allowHosts);
  if (refusal) throw new BrokerError('configuration', `The address is refused: ${refusal}`);
  const credentials = openCredentials(ctx, collector);
  if (credentials === null) {
    const { message } = new UnopenedSecret(`collector ${collector.slug}`);
    throw new BrokerError('authentication', message);
  }
  const { allowHosts } = ctx;
  return { url, queue, options, credentials, lookup: createCheckedLookup(), allowHosts };
}

export async function openInTime<Opened extends Pick<Reader, 'close'>>(
  opening: Promise<Opened>,
): Promise<Opened> {
  try {
    return await withinMs(OPEN_TIMEOUT_MS, opening);
  } catch (error) {
    // It may yet open, with nobody to close it.
    opening.then((opened) => opened.close()).catch(() => undefined);
    throw error;
  }
}

export async function openReader(
  { kind }: Pick<CollectorRow, 'kind'>,
  connection: Connection,
): Promise<Reader> {
  return openInTime((await loadBroker(kind)).openReader(connection));
}

/** What waits beyond the cursor, and what the reader cannot see. */
export async function survey(
  reader: Reader,
  cursor: Json,
): Promise<{ backlog: number | null; blindSpot: BlindSpot | null }> {
  const backlog = await reader.backlog(cursor);
  return { backlog, blindSpot: (await reader.findBlindSpot?.()) ?? null };
}
