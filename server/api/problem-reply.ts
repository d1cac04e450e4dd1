import { STATUS_CODES } from 'node:http';
import { Problem, type ProblemBody } from '@/domain/problem';
import { describeFault, isDatabaseAway } from '@/server/services/fault';
import type { Call } from './routes';

function toProblem(c: Call, error: unknown): Problem {
  if (error instanceof Problem) return error;
  c.var.ctx.log.error({ fault: describeFault(error), path: c.req.path }, 'A request failed');
  if (isDatabaseAway(error)) {
    return new Problem('unavailable', 'The database cannot be reached. Try again shortly.', {
      retryAfterSeconds: 5,
    });
  }
  return new Problem('internal', 'Something went wrong in Nixie. The server’s log has the cause.');
}

export function replyWithProblem(error: unknown, c: Call): Response {
  const { status, code, message, extras } = toProblem(c, error);
  const title = STATUS_CODES[status] ?? code;
  const body: ProblemBody = {
    type: 'about:blank',
    title,
    status,
    code,
    detail: message,
    ...extras,
  };
  if (extras.retryAfterSeconds) c.header('retry-after', String(extras.retryAfterSeconds));
  if (code === 'unauthenticated') c.header('www-authenticate', 'Bearer');
  return c.body(JSON.stringify(body), status, { 'content-type': 'application/problem+json' });
}
