import { scanJson } from '@/domain/json/scan';
import { STAMP_HEADER } from '@/domain/payloads/header';

/**
 * A job's fields, each still as it was written. `JSON.parse` would round large integers, and turn 1.0,
 * which Ruby takes for a Float, into an Integer.
 */
export type Job = Map<string, Buffer>;

export function parseField(job: Job, name: string): unknown {
  const written = job.get(name);
  return written && JSON.parse(written.toString());
}

export function readText(job: Job, name: string): string | null {
  const value = parseField(job, name);
  return typeof value === 'string' && value !== '' ? value : null;
}

/** Null unless it is a JSON object. As Latin-1 each character is one byte, so any bytes survive. */
export function readJob(bytes: Buffer): Job | null {
  const json = scanJson(bytes.toString('latin1'));
  if (!json || json.text[json.root.start] !== '{') return null;
  const job: Job = new Map();
  for (const { key, start, end } of json.entries(json.root)) {
    const name = JSON.parse(bytes.toString('utf8', key?.start, key?.end)) as string;
    job.set(name, bytes.subarray(start, end));
  }
  return job;
}

export function toField(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

/** The job with some fields replaced or added, and those that are null left out. */
export function writeJob(job: Job, changes: Record<string, Uint8Array | null> = {}): Buffer {
  const fields = new Map<string, Uint8Array | null>(job);
  for (const [name, written] of Object.entries(changes)) fields.set(name, written);
  const parts: Uint8Array[] = [];
  for (const [name, written] of fields) {
    if (written)
      parts.push(Buffer.from(`${parts.length === 0 ? '' : ','}${JSON.stringify(name)}:`), written);
  }
  return Buffer.concat([Buffer.from('{'), ...parts, Buffer.from('}')]);
}

/** Sidekiq 8 writes times in milliseconds, and earlier versions in seconds. */
export function isMilliseconds(time: unknown): boolean {
  return typeof time === 'number' && time > 1e11;
}

export function readCreatedAtMs(job: Job): number | null {
  const time = parseField(job, 'created_at');
  if (typeof time !== 'number' || time <= 0) return null;
  return Math.floor(isMilliseconds(time) ? time : time * 1000);
}

/** Which job it is. An application that sets `jid` itself may give one to several. */
export function nameJob(jid: string | null, createdAtMs: number | null): string {
  return JSON.stringify([jid, createdAtMs]);
}

/** The `jid` of a job that Nixie made is its event's alone. */
export function nameOf(job: Job): string {
  return nameJob(readText(job, 'jid'), job.has(STAMP_HEADER) ? null : readCreatedAtMs(job));
}
