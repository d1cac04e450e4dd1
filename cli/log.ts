import { pino, stdTimeFunctions, type DestinationStream, type Logger } from 'pino';
import type { Settings } from './settings';

/** Past this much that its reader has not taken, the log loses lines and the server goes on. */
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;

interface Line extends Record<string, unknown> {
  time: string;
  level: string;
  msg: string;
  fault?: { code?: string; stack?: string };
}

function describeRequest({ method, path, status, durationMs, code, requestId }: Line): string {
  // The id is long, and wanted only when something went wrong.
  const why = code ? ` ${code} ${requestId}` : '';
  return `${status} ${method} ${path} ${durationMs} ms${why}`;
}

/** A line of the log, for a person at a terminal. */
export function toReadable(json: string): string {
  const line = JSON.parse(json) as Line;
  const { time, level, msg, fault, pid, hostname, ...fields } = line;
  const pairs = Object.entries(fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const text = msg === 'request' ? describeRequest(line) : [msg, ...pairs].join(' ');
  const stack = fault?.stack?.replace(/^/gm, '    ').replace(/[^\P{Cc}\n]/gu, '\uFFFD');
  const clock = new Date(time).toTimeString().slice(0, 8);
  return `${clock} ${level.toUpperCase().padEnd(5)} ${text}\n${stack ? `${stack}\n` : ''}`;
}

/** Writes once for each turn of the event loop, in which a busy server ends many requests. */
function openStderr(): DestinationStream {
  const { stderr } = process;
  let waiting = '';

  function flush(): void {
    if (waiting && stderr.writableLength < MAX_UNREAD_BYTES) stderr.write(waiting);
    waiting = '';
  }

  process.on('exit', flush);
  // A reader that has gone must not take the server with it.
  stderr.on('error', () => {});
  return {
    write(line) {
      if (!waiting) setImmediate(flush);
      waiting += stderr.isTTY ? toReadable(line) : line;
    },
  };
}

export function createLog(level: Settings['logLevel']): Logger {
  const formatters = { level: (name: string) => ({ level: name }) };
  return pino({ level, timestamp: stdTimeFunctions.isoTime, formatters }, openStderr());
}
