import type { LookupFunction } from 'node:net';
import type { Child } from '@/domain/brokers/bullmq/flow';
import type { BrokerAddress, Check, FoundQueue } from '@/domain/brokers/kind';
import type { BlindSpot, Missed } from '@/domain/brokers/unseen';
import type { Category } from '@/domain/causes/category';
import type { Json } from '@/domain/common/json-value';
import type { DeadMessage, Failure } from '@/domain/frameworks/read-message';
import type { Route } from '@/domain/frameworks/route';
import type { Header } from '@/domain/payloads/header';
import type { Connector, Outgoing, ProbeResult, SendResult } from './connector';

/**
 * How to reach a broker. Its URL has passed the address rules and `NIXIE_ALLOW_HOSTS`. Its `queue` is
 * one literal name, and never a list or a pattern. It may be empty for anything but `openReader`.
 */
export interface Connection extends BrokerAddress {
  /** By the names in the kind's `credentials`. They are removed from any text that is shown. */
  credentials: Record<string, string>;
  /** Every socket resolves its host through this, which refuses the forbidden ranges. */
  lookup: LookupFunction;
  /** `NIXIE_ALLOW_HOSTS`, for any host besides the URL's, such as one that the broker advertises. */
  allowHosts?: readonly string[] | null;
}

/** One dead message as its broker gave it. Nixie makes storable whatever these fields hold. */
export interface Collected extends DeadMessage {
  /**
   * The broker's id, if it has one. A message that dies repeatedly keeps it. An id that is only a
   * position must name its queue too, here or in `source`, since one collector may read many.
   */
  id: string | null;
  /** Set where the broker frees ids for later messages, which `time` tells from this one. */
  isIdReusable?: boolean;
  /** Stands in place of the collector's slug, for a table whose rows name their source. */
  source?: string | null;
  /** The queue that it died in, or a destination's slug. Without one, the collector's setting. */
  origin: DeadMessage['origin'];
  orderingKey: string | null;
  /**
   * With the stamp of a replay, if it has one. In a queue that removes, a redelivery must give the
   * same headers: leave out what the broker changes on each delivery.
   */
  headers: Header[];
  /** Where nothing is removed, the same dates and words again are taken for the same failure. */
  failure: Failure;
  /** False only when the broker says that it has never handed this message out before. */
  redelivered: boolean;
}

export interface CollectedPage {
  messages: Collected[];
  /**
   * Stored in the same commit as the messages, and handed to the next `read`. Where nothing is removed,
   * an object may have an `identity`: a text that is equal for one queue at any address.
   */
  cursor: Json;
  /** Whether to read again at once, rather than in a second. */
  more: boolean;
  /** Failures between the two cursors that were gone before they could be read. */
  missed?: Missed;
}

/** An event as far as it names a job. */
export interface JobEvent {
  source: string;
  id: string;
  time: Date | null;
}

/** Why a message cannot be read and then left in its queue, time after time. */
export interface ReturnRisk {
  /** What kind of queue it is, and what would happen, in a sentence. */
  text: string;
  /** False where it only holds up the messages behind it, so that one short look does no harm. */
  mayLose: boolean;
}

/**
 * One open connection to a dead letter queue, used by one caller at a time. A method that fails
 * throws an error that an admin can read; the reader is then closed, and a new one opened later.
 */
export interface Reader {
  /**
   * Up to about `limit` messages, within a few seconds even when there are none. It removes nothing.
   * The cursor is null at first, and again after the collector's address has changed. A sample is a
   * few of these from a null cursor, and then `close`, with no `acknowledge`.
   */
  read(cursor: Json, limit: number): Promise<CollectedPage>;
  /**
   * Called after Nixie's commit, with those of the last page's own objects that are stored. Where
   * collecting removes messages, this does it. Any others must stay in the queue.
   */
  acknowledge(stored: Collected[]): Promise<void>;
  /**
   * Whether the next page may be read before this one is acknowledged. Where collecting removes messages,
   * each must have an id of its own and lose nothing by being put back: a crash returns both pages.
   */
  mayReadAhead?(): boolean;
  /** How many wait beyond the cursor, or null if unknown. The connection test is this, once opened. */
  backlog(cursor: Json): Promise<number | null>;
  /**
   * Where collecting removes messages: null if one can be read and put back any number of times. It
   * takes no message, and gives a risk if it cannot tell. Without it, such a kind has no sample.
   */
  findReturnRisk?(): Promise<ReturnRisk | null>;
  /**
   * Puts back all that was read and not acknowledged, which `read` does not give again until then.
   * A kind needs it for `keeping`, and to read past what was given back.
   */
  putBack?(): Promise<void>;
  /**
   * The rest of the connection test: tries each thing that collecting and replaying need, and takes,
   * sends and changes nothing. A refusal is a failed check. Any other fault is thrown.
   */
  checkNeeds?(): Promise<Check[]>;
  /** Why some failures would not be read, as under row security. */
  findBlindSpot?(): Promise<BlindSpot | null>;
  /** Where there are delay queues: the queue that a message with these stored headers was for. */
  findOrigin?(headers: Header[]): Promise<string | null>;
  /** What shows that this is a work queue and no dead letter queue, in a sentence. It takes no message. */
  findUse?(): Promise<string | null>;
  /** Whether something else consumes the queue just now. A pattern asks before each read. */
  hasConsumers?(): Promise<boolean>;
  /** Gives back whatever was not acknowledged. Never throws, and may be called during a read. */
  close(): Promise<void>;
}

/** A message on its way back to the dead letter queue that it was removed from. */
export interface Returning {
  queue: string;
  /** As they were collected, with their credentials. The kind's `giveBack.sortHeaders` says which go. */
  headers: Header[];
  body: Uint8Array;
  /** Its own, for a broker that drops repeats. */
  key: string;
  /** How many of the queue's messages Nixie has stored and left there. A collector that reads may be holding them. */
  leftCount: number;
  isBeingRead: boolean;
  timeoutMs: number;
}

/**
 * One connection, over which a collector finds queues and reads many of them. Its readers are used
 * at the same time as each other. Its methods throw as a reader's do.
 */
export interface SharedConnection {
  /** The name of every queue, less the broker's own. It is asked again and again, so it must be cheap. */
  listQueues(): Promise<string[]>;
  /** What is known of these queues. It leaves out any that is gone, and takes no message. */
  describeQueues(names: string[]): Promise<FoundQueue[]>;
  /**
   * As `Broker.openReader`, for one queue with a cursor of its own. Neither this reader's failure nor
   * its closing disturbs the connection or the other readers.
   */
  openReader(queue: string): Promise<Reader>;
  /** Why it can serve no more, so that a new one must be opened. Left out where it mends itself. */
  findFault?(): Error | null;
  /** Called after its readers' `close`. Never throws. */
  close(): Promise<void>;
}

/**
 * Sends to any queue of one broker: `destination.queue` names it. It connects when first used and
 * again after a loss. A success is `accepted`. Each message is stamped, with `writeStamp`.
 */
export interface BrokerConnector extends Pick<Connector, 'send' | 'close'> {
  /**
   * Where the kind has `giveBack`: sends as `send` does, but with the failure's headers and no stamp.
   * It fails where the queue would drop a message for it.
   * Where the broker gives the message a new id, that is the result's `unstampedId`.
   */
  giveBack?(message: Returning): Promise<SendResult>;
  /** Proves that a queue can be reached, and puts nothing in it. Throws as a reader does. */
  check(queue: string): Promise<void>;
  /**
   * Where the kind's completion is `probe`: what became of the event. Asked before each send, when
   * `sentAt` is null, and after an accepted one until it gives a finding. Never throws.
   */
  inquire?(subject: Omit<Outgoing, 'body'>, sentAt: Date | null): Promise<ProbeResult>;
  /** Where the kind `hasSubscriptions`: the names of a topic's. Throws as a reader does. */
  listSubscriptions?(topic: string): Promise<string[]>;
  /** Where there are flows: the children that each failed parent has no result from. Throws as a reader does. */
  listChildren?<One extends JobEvent>(queue: string, events: One[]): Promise<Map<One, Child[]>>;
}

/** What each broker's folder exports from its `index.ts`, as `broker`. */
export interface Broker {
  /** Connects, and checks that the queue or table is there. It takes no message. */
  openReader(connection: Connection): Promise<Reader>;
  /** Given by just those kinds that have `discovery`. It connects, and needs no queue. */
  connect?(connection: Connection): Promise<SharedConnection>;
  /** Left out where the kind has no replay. */
  createConnector?(connection: Connection): BrokerConnector;
  /** The queues that a message sent this way would reach, or null if they cannot be asked for. Throws as a reader does. */
  listReceivers?(connection: Connection, route: Route): Promise<string[] | null>;
}

/** A failure whose category the connector knows. Any other error is sorted by its code and text. */
export class BrokerError extends Error {
  constructor(
    readonly category: Category,
    message: string,
  ) {
    super(message);
  }
}
