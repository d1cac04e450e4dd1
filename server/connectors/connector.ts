import type { Category } from '@/domain/category';
import type { DestinationSecrets } from '@/domain/delivery-policy';
import type { Header } from '@/domain/header';

/** One revision of one event, on its way to one destination. */
export interface Outgoing {
  destination: {
    slug: string;
    url: string;
    timeoutMs: number;
    secrets: DestinationSecrets;
    correctionKeepsWebhookId: boolean;
  };
  /** `webhookId` is the one fixed when the event was stored; a test send has none. */
  event: { source: string; id: string; type: string | null; webhookId?: string };
  revision: number;
  /** As stored. The connector decides which of them it can and should carry. */
  headers: Header[];
  body: Uint8Array;
}

export type SendResult = { durationMs: number } & (
  | {
      kind: 'replied';
      status: number;
      /** The start of the reply, less the destination's secrets. */
      excerpt: string;
      retryAfterMs: number | null;
    }
  /** No reply. The category tells whether the request had left. */
  | { kind: 'failed'; category: Category; message: string }
);

export interface Connector {
  /** Never throws, and ends within the destination's `timeoutMs`. */
  send(outgoing: Outgoing): Promise<SendResult>;
  /** Reads the target's address with its credentials, on the same terms. */
  ask(target: Outgoing['destination']): Promise<SendResult>;
  close(): Promise<void>;
}
