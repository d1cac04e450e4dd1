export interface ClientOptions {
  /** Where Nixie is, such as `https://nixie.example.com`. */
  url: string;
  token: string;
  /** How long after its first try a request may still be tried again. 60,000 unless given. */
  retryForMs?: number;
  /** How long one try may take. 30,000 unless given. */
  timeoutMs?: number;
  /** In place of the global one, such as for a proxy. */
  fetch?: typeof fetch;
}

export interface CallOptions {
  /** Made for you unless given. Give your own to keep it across a restart of your program. */
  idempotencyKey?: string;
  signal?: AbortSignal;
}

export type Category =
  | 'invalid_contract'
  | 'downstream_unavailable'
  | 'rate_limited'
  | 'outcome_unknown'
  | 'authentication'
  | 'configuration'
  | 'processing_error'
  | 'expired'
  | 'unclassified';

export interface EventReference {
  source: string;
  id: string;
}

export interface FailedEvent extends EventReference {
  type?: string | null;
  time?: Date | string | null;
  /** Events that share one are replayed in order. */
  orderingKey?: string | null;
  /** An object, or anything that gives pairs, such as `Headers` or a `Map`. */
  headers?: Record<string, unknown> | Iterable<readonly [string, unknown]> | null;
  /** Bytes and strings are kept exactly. Any other value is stored as its JSON. */
  body?: unknown;
}

export interface Failure {
  /** The HTTP status, or 0 for no reply. */
  status?: number | null;
  message?: string | null;
  /** Worked out from the status and the message unless given. */
  category?: Category | null;
  attempts?: number | null;
  firstAttemptAt?: Date | string | null;
  /** Give it: a repeat of a report that has none reopens an item that has since been resolved. */
  lastAttemptAt?: Date | string | null;
}

export interface Report {
  /** The slug of where the event was going. */
  destination: string;
  event: FailedEvent;
  failure?: Failure;
}

export interface ReportResult {
  /** The dead letter's id. */
  id: string;
  status: 'created' | 'duplicate' | 'reopened' | 'conflict';
}

export type Confirmation = {
  destination: string;
  outcome: 'processed' | 'failed';
  /** Your own record of it, such as a ledger entry. */
  reference?: string | null;
  message?: string | null;
} & ({ event: EventReference } | { webhookId: string });

export interface ConfirmationResult {
  status: 'applied' | 'duplicate';
  deadLetterId: string | null;
}

export interface Client {
  /** Resolves once Nixie has stored it. */
  report(report: Report, options?: CallOptions): Promise<ReportResult>;
  /** Takes any number, in as many requests as the limits need. Results are in the same order. */
  report(reports: readonly Report[], options?: CallOptions): Promise<ReportResult[]>;
  /** Tells Nixie what became of an event that it delivered. */
  confirm(confirmation: Confirmation, options?: CallOptions): Promise<ConfirmationResult>;
}
