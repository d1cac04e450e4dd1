import { maxHeaderSize, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';

interface Refusal {
  status: number;
  code: string;
  detail: string;
}

const MALFORMED: Refusal = {
  status: 400,
  code: 'malformed',
  detail: 'The request is not valid HTTP.',
};

const REFUSALS: Record<string, Refusal> = {
  HPE_HEADER_OVERFLOW: {
    status: 431,
    code: 'too_large',
    detail: `The address and headers are over the limit of ${maxHeaderSize / 1024} KiB.`,
  },
  ERR_HTTP_REQUEST_TIMEOUT: {
    status: 408,
    code: 'malformed',
    detail: 'The request did not arrive in time.',
  },
};

/** Answers what Node's parser refuses, to which Node itself would give a status and no reason. */
export function refuseBadRequest(error: NodeJS.ErrnoException, socket: Duplex): void {
  const refusal = REFUSALS[error.code ?? ''] ?? MALFORMED;
  const title = STATUS_CODES[refusal.status];
  const body = JSON.stringify({ type: 'about:blank', title, ...refusal });
  const head = [
    `HTTP/1.1 ${refusal.status} ${title}`,
    'connection: close',
    'content-type: application/problem+json',
    `content-length: ${body.length}`,
  ];
  // Node keeps the reply under way here. These bytes must not land in the middle of it.
  const underWay = (socket as { _httpMessage?: { headersSent: boolean } | null })._httpMessage;
  if (socket.writable && !underWay?.headersSent)
    socket.write(`${head.join('\r\n')}\r\n\r\n${body}`);
  socket.destroy();
}
