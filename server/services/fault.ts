import { DrizzleQueryError } from 'drizzle-orm';

/** Drizzle's own message lists the query's parameters, which may be payloads: never log it. */
function unwrap(error: unknown): unknown {
  return error instanceof DrizzleQueryError ? error.cause : error;
}

/** The SQLSTATE or system code of an error, if it has one. */
export function faultCode(error: unknown): string | undefined {
  const cause = unwrap(error);
  return cause instanceof Error && 'code' in cause ? String(cause.code) : undefined;
}

/** What may be logged of an unexpected error. */
export function describeFault(error: unknown): { code?: string; stack?: string } {
  const cause = unwrap(error);
  return { code: faultCode(error), stack: cause instanceof Error ? cause.stack : String(cause) };
}

/** Lost connections, shortages, shutdowns, failovers and deadlocks pass, so the caller should retry. */
const PASSING_FAULT =
  /^(08|25006|40P01|53|57P|CONNECT|ECONN|EPIPE|ETIMEDOUT|ENOENT|ENOTFOUND|EHOSTUNREACH|EAI_AGAIN)/;

export function isDatabaseAway(error: unknown): boolean {
  return PASSING_FAULT.test(faultCode(error) ?? '');
}
