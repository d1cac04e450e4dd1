import type { z } from 'zod';
import type { FieldError } from '../common/replies';
import type { Completion } from '../destinations/delivery-policy';
import type { DropReason, Header } from '../payloads/header';

/** Where a collector reads. The URL holds no credentials. */
export interface BrokerAddress {
  url: string;
  /** The dead letter queue, the queue with failed jobs, or the table. Empty where none is needed. */
  queue: string;
  options: Record<string, string>;
}

/** Where an address leads, in a form that is the same however it was written. */
export interface Place {
  /** Further `host:port`s of the same broker, besides the URL's. One in common makes two the same. */
  servers?: string[];
  /** What parts one broker's queues from each other: a virtual host, a database, a key prefix. */
  space: string;
  /** Where each account has its own queues. Null for whichever account the credentials are of. */
  account?: string | null;
  /** The queue's plain name, as its broker lists it. */
  queue: string;
}

/** A queue as its broker describes it. */
export interface FoundQueue {
  name: string;
  /** How many messages collecting would take in, or null if that is not known. */
  depth: number | null;
  /**
   * `dead_letters` where the broker, or a convention of its users, says that failures end up there.
   * `in_use` for a work or delay queue, which a pattern never removes messages from.
   */
  role: 'dead_letters' | 'in_use' | 'unknown';
  /** What speaks for that role, in a sentence. */
  note: string | null;
  /** The queues whose dead letters the broker sends there. */
  sources: string[];
}

/** For a kind whose collector can find its queues, and read many over one connection. */
export interface BrokerDiscovery {
  /** What the broker calls them, as in `queue` and `topic`. */
  noun: string;
  /** How they are found and what that needs, in a sentence. */
  hint: string;
  examplePattern: string;
  /** The longest that one of many idle queues goes unread: from 1 to 30 seconds. */
  longestRestMs: number;
  /** The URL of a service that is asked besides the broker, which must obey the address rules too. */
  findApi?(address: BrokerAddress): string;
}

/** How the form asks for one setting. */
export interface FieldText {
  label: string;
  hint?: string;
  example?: string;
}

export interface BrokerOption extends FieldText {
  schema: z.ZodType<string, string>;
  multiline?: boolean;
  /** Its only value, where it has one. The form then shows a checkbox. */
  whenTicked?: string;
  /** Many need it, so the form does not fold it away. */
  isUsual?: boolean;
  /** It decides where a replay goes, so changing it voids approvals. */
  isAddress?: boolean;
  /** It does not decide which messages are read, so changing it does not have them read again. */
  keepsCursor?: boolean;
  /** It names a server that is sent the credentials, so they follow a change of it only on request. */
  getsCredentials?: boolean;
}

/** What a replay does with an item's stored headers. */
export interface SortedHeaders {
  kept: Header[];
  dropped: { name: string; reason: DropReason }[];
  /** Those that are sent, but perhaps not just as they came. */
  altered: { name: string; note: string }[];
}

export interface CompletionChoice {
  value: Completion;
  label: string;
  help: string;
}

/** For a broker that gives no reply to judge by, and cannot say what became of a message. */
export const QUEUE_COMPLETIONS: CompletionChoice[] = [
  {
    value: 'handoff',
    label: 'When the broker has it',
    help: 'Items are resolved as accepted. One that dies again comes back as the same item.',
  },
  {
    value: 'callback',
    label: 'When a consumer says so',
    help: 'Items wait until the consumer tells Nixie that it processed them, or could not.',
  },
];

export interface BrokerReplay {
  /** What a replay does, in a sentence. */
  text: string;
  /** When a replay may count as done. The first is the default. */
  completions: CompletionChoice[];
  /** A replay retries the job that has the item's id. So it adds no header, and no item can move here or away. */
  retriesJob?: boolean;
  /** A replay takes the job from among the dead, so one that is found there anew has died since. */
  movesJob?: boolean;
  /** A replay goes to a topic, and so to each of the subscriptions that its connector lists. */
  hasSubscriptions?: boolean;
  /** Some jobs are parents, which are sent only after their children. */
  hasFlows?: boolean;
  /** A replay cannot be addressed to the one consumer that failed. */
  reachesEveryGroup?: boolean;
  /** Whether a queue is the broker's own, which no message may name as its origin. */
  isReserved?(queue: string): boolean;
  sortHeaders(headers: readonly Header[], queue: string): SortedHeaders;
}

/** One thing that the connection test tried. */
export interface Check {
  /** A collector that removes nothing has no need to `remove`. */
  need: 'read' | 'remove' | 'replay';
  /** `unknown` where it cannot be tried without taking or sending a message. */
  result: 'passed' | 'failed' | 'unknown';
  /** A sentence. Of a failure, it says what to mend. */
  text: string;
}

/** How a kind that removes messages collects without doing so. Its `options.remove` is `REMOVE_OPTION`. */
export interface Keeping {
  /** In place of the kind's `collecting`. */
  text: string;
  /** What to do with a queue where that is not safe. */
  instead: string;
}

/** How a kind that removes messages returns them to their dead letter queue. */
export interface GivingBack {
  /** For the preview: how the message differs from the one that was removed. */
  text: string;
  /** A returned message is known by its body and by the headers that this keeps and does not alter. */
  sortHeaders(headers: readonly Header[]): SortedHeaders;
  /** The stored names that may be different when it is read again. */
  unstable?: RegExp;
}

/** All that the browser and the core know of one kind of collector. It loads no client. */
export interface BrokerKind {
  label: string;
  /** What it reads and where replays go, for choosing among the kinds. */
  summary: string;
  /** Whether a message leaves its queue once Nixie has stored it, unless `options.remove` is false. */
  removes: boolean;
  /** It removes nothing, and each message has a place of its own for an id. A replay that dies is a further message. */
  isLog?: boolean;
  keeping?: Keeping;
  giveBack?: GivingBack;
  /** Whether one with no credentials signs with those in the server's environment. */
  borrowsCredentials?: boolean;
  /** What collecting does to the source, in a sentence or two. */
  collecting: string;
  /** The URL schemes, with their colon, and the port that each stands for. */
  ports: Record<string, number>;
  /** The only names that the URL's query may hold: any other could carry a secret or a host. */
  urlParameters: string[];
  url: FieldText;
  /** Null where there is only one place to read. */
  queue: FieldText | null;
  /** Where a queue's name is a path: the part of it that a destination is named after. */
  shortenQueue?(queue: string): string;
  options: Record<string, BrokerOption>;
  /** Stored encrypted. A user name and password inside the URL become the first two. */
  credentials: Record<string, FieldText>;
  /**
   * What the fields' own rules cannot see. Without it, `queue` is required. A collector of many queues
   * is judged once for each, and once with a stand-in.
   */
  refuse?(address: BrokerAddress): FieldError | null;
  /** The same for the credentials that are set, by name, and for the further hosts in its options. */
  refuseAccess?(
    address: BrokerAddress,
    credentialNames: string[],
    allowHosts: readonly string[] | null,
  ): FieldError | null;
  /** Says what was gone before it could be read. `hasMore` once a page's count was not exact. */
  describeMissed?(count: number, hasMore: boolean): string;
  /** Tells whether two collectors read one queue. By default: the URL's path, the options that are addresses, and `queue`. */
  locate?(address: BrokerAddress): Place;
  /** Left out where a collector reads one queue. With it, the kind's broker has `connect`. */
  discovery?: BrokerDiscovery;
  /** Null where nothing can be sent back to the source. */
  replay: BrokerReplay | null;
}
