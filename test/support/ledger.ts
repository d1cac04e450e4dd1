import type { ReceivedRequest } from './receiver';
import { makeWebhook, sendWebhook } from './senders';

export const SENDER_SECRET = `whsec_${Buffer.from('a sample secret for the sender').toString('base64')}`;

export function endpointFor(...destinations: string[]) {
  return {
    slug: `to-${destinations[0]}`,
    scheme: 'standard',
    secrets: [SENDER_SECRET],
    destinations,
  };
}

/** Sends a signed webhook to the endpoint that `endpointFor` describes. */
export function sendEvent(url: string, destination: string, id: string, payload: object = { id }) {
  const webhook = makeWebhook('standard', id, {
    secret: SENDER_SECRET,
    body: JSON.stringify(payload),
  });
  return sendWebhook(`${url}/in/to-${destination}`, webhook);
}

/** A receiver's own books. An idempotent one has one effect for each `webhook-id`. */
export function createLedger({ idempotent }: { idempotent: boolean }) {
  const seen = new Set<unknown>();
  const effects: string[] = [];
  return {
    effects,
    commit({ headers, body }: ReceivedRequest) {
      if (!idempotent || !seen.has(headers['webhook-id']))
        effects.push(JSON.parse(body.toString()).id);
      seen.add(headers['webhook-id']);
      return { status: 200 };
    },
  };
}
