import { listCompressions } from '@/domain/payloads/packing';
import type { Opened, Webhook } from '@/server/connectors/webhooks/webhook';
import { areHeavy, decodeBody } from '../../destinations/payloads/decode';
import { bodyAt, type PackedBody } from '../../destinations/payloads/packed';
import { offload } from '../../platform/pool';

const unpack = offload(
  'unpackWebhook',
  (packed: PackedBody) => {
    const { bytes, undecoded } = decodeBody(packed);
    return { bytes, undecoded };
  },
  areHeavy,
);

/** Only for one that has been verified, since a few bytes can unpack to many. */
export async function openWebhook(webhook: Webhook): Promise<Opened> {
  if (listCompressions(webhook.headers).length === 0) return { ...webhook, payload: webhook.body };
  const { bytes, undecoded } = await unpack(bodyAt(null, null, webhook));
  return {
    ...webhook,
    payload: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
    undecoded,
  };
}
