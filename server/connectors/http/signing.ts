import { createHmac } from 'node:crypto';
import type { SigningScheme } from '@/domain/delivery-policy';

export interface Signable {
  webhookId: string;
  body: Uint8Array;
  now: Date;
}

/** The headers with which a receiver of this scheme checks the exact bytes of the body. */
export function sign(
  { scheme, secret }: { scheme: SigningScheme; secret: string },
  { webhookId, body, now }: Signable,
): [string, string][] {
  const seconds = String(Math.floor(now.getTime() / 1000));
  const digest = (key: string | Buffer, lead: string, encoding: 'hex' | 'base64'): string =>
    createHmac('sha256', key).update(lead).update(body).digest(encoding);

  switch (scheme) {
    case 'standard': {
      // The one scheme whose secret is decoded. The others use its text, prefix and all.
      const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
      return [
        ['webhook-timestamp', seconds],
        ['webhook-signature', `v1,${digest(key, `${webhookId}.${seconds}.`, 'base64')}`],
      ];
    }
    case 'stripe':
      return [['Stripe-Signature', `t=${seconds},v1=${digest(secret, `${seconds}.`, 'hex')}`]];
    case 'github':
      return [['X-Hub-Signature-256', `sha256=${digest(secret, '', 'hex')}`]];
    case 'shopify':
      return [['X-Shopify-Hmac-Sha256', digest(secret, '', 'base64')]];
    case 'slack':
      return [
        ['X-Slack-Request-Timestamp', seconds],
        ['X-Slack-Signature', `v0=${digest(secret, `v0:${seconds}:`, 'hex')}`],
      ];
  }
}
