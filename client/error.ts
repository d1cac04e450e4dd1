import type { ReportResult } from './types.js';

export interface Problem {
  /** The server's own, or `unreachable`, `unexpected_reply` or `aborted`. */
  code: string;
  detail: string;
  status?: number;
  errors?: { field: string; message: string }[];
  requestId?: string;
}

/** A call that was refused, or that ran out of tries. */
export class NixieError extends Error {
  override readonly name: string = 'NixieError';
  readonly code: string;
  /** Undefined when no reply came. */
  readonly status: number | undefined;
  /** Each bad field. In a list of reports it starts with the report's index: `[1200].event.id`. */
  errors: { field: string; message: string }[];
  /** Finds the request in the server's log. */
  readonly requestId: string | undefined;
  /** The results of the reports at the start of a list that were stored before this happened. */
  stored: ReportResult[] = [];

  constructor(problem: Problem, options?: { cause?: unknown }) {
    super(problem.detail, options);
    this.code = problem.code;
    this.status = problem.status;
    this.errors = problem.errors ?? [];
    this.requestId = problem.requestId;
  }
}
