import type { Finding } from '@/domain/batches/confirmation';
import type { DataDecision } from '@/domain/brokers/bullmq/job-data';
import type { Category } from '@/domain/causes/category';
import type { DestinationSecrets } from '@/domain/destinations/delivery-policy';
import type { Header } from '@/domain/payloads/header';

/** One revision of one event, on its way to one destination. */
export interface Outgoing {
  destination: {
    slug: string;
    url: string;
    /** Set for a broker's queue, whose connector has the address and the credentials. */
    queue?: string;
    timeoutMs: number;
    secrets: DestinationSecrets;
    correctionKeepsWebhookId: boolean;
  };
  event: {
    source: string;
    id: string;
    type: string | null;
    /** The one fixed when the event was stored. A test send has none. */
    webhookId?: string;
    /** Set where a correction needs a `webhook-id` of its own: the revision that it is named after. */
    webhookRevision?: number | null;
  };
  revision: number;
  /** The same for each try of one item in one batch, or of one live event. A test send has none. */
  deliveryId?: string;
  /** As stored. The connector decides which of them it can and should carry. */
  headers: Header[];
  body: Uint8Array;
  /**
   * For a broker whose jobs can change their data, which is null once the job is gone. `isOwn` says that
   * the event was collected as that job.
   */
  judgeData?(data: Uint8Array | null, isOwn: boolean): Promise<DataDecision>;
}

export type SendResult = { durationMs: number } & (
  | {
      kind: 'replied';
      status: number;
      /** The start of the reply, less the destination's secrets. */
      excerpt: string;
      retryAfterMs: number | null;
    }
  /**
   * A broker has taken it. `unstampedId` is the broker's id for a message that had no room for a
   * stamp, by which it is known if it dies again.
   */
  | { kind: 'accepted'; unstampedId?: string }
  /** No reply. The category tells whether the request had left. */
  | { kind: 'failed'; category: Category; message: string }
);

/** What a receiver says became of an event. */
export type ProbeResult = { durationMs: number } & (
  | { kind: 'finding'; finding: Finding }
  /** `pending`: the receiver has the event and has not finished. `absent`: it has never seen it. */
  | { kind: 'pending' | 'absent' }
  /** Before a send only: it must not run, for this reason. */
  | { kind: 'blocked'; message: string }
  | { kind: 'unanswered'; category: Category; message: string; retryAfterMs: number | null }
);

/** HTTP always has a status to give. */
export type HttpResult = Exclude<SendResult, { kind: 'accepted' }>;

export interface Connector<Result extends SendResult = SendResult> {
  /** Never throws, and ends within the destination's `timeoutMs`. */
  send(outgoing: Outgoing): Promise<Result>;
  /** Reads the target's address with its credentials, on the same terms. */
  ask(target: Outgoing['destination']): Promise<Result>;
  close(): Promise<void>;
}
