import { destinations, type DestinationRow } from '@/db/schema';
import type { DestinationSecrets } from '@/domain/delivery-policy';
import { createTextMasker } from '@/domain/mask-text';
import type { Outgoing } from '@/server/connectors/connector';
import { listSecrets } from '@/server/connectors/http/excerpt';
import type { Context } from '../context';
import { seal, unseal } from '../secrets';

/** The columns that hold a destination's secrets and what may be shown of them. */
export function sealSecrets(
  ctx: Context,
  slug: string,
  secrets: DestinationSecrets,
): Pick<DestinationRow, 'secrets' | 'headerNames' | 'signingScheme'> {
  return {
    secrets: seal(ctx, destinations.secrets, slug, secrets),
    headerNames: Object.keys(secrets.headers),
    signingScheme: secrets.signing?.scheme ?? null,
  };
}

export function openSecrets(ctx: Context, { slug, secrets }: DestinationRow): DestinationSecrets {
  if (secrets === null) return { headers: {}, signing: null };
  return unseal(ctx, destinations.secrets, slug, secrets) as DestinationSecrets;
}

/** What a connector needs to reach a destination, credentials included. */
export function targetOf(
  ctx: Context,
  destination: DestinationRow,
  url: string,
): Outgoing['destination'] {
  const { slug, timeoutMs, correctionKeepsWebhookId } = destination;
  const queue = destination.queue ?? undefined;
  return {
    slug,
    url,
    queue,
    timeoutMs,
    correctionKeepsWebhookId,
    secrets: openSecrets(ctx, destination),
  };
}

/** For what a receiver or a sender says of a delivery, which may quote the destination's credentials. */
export function createSecretMasker(
  ctx: Context,
  destination: DestinationRow,
): (text: string) => string {
  const url = destination.url ?? '';
  return createTextMasker(listSecrets({ url, secrets: openSecrets(ctx, destination) }));
}
