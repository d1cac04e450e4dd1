import { isDeepStrictEqual } from 'node:util';
import type { DestinationRow } from '@/db/schema';
import type { Report } from '@/domain/events/report';
import { bodyAt, mayBePacked } from '../../destinations/payloads/packed';
import { secretMaskerOf } from '../../destinations/secrets';
import { readContent, type Content } from '../../lifecycle/items/open';
import type { Context } from '../../platform/context';

/** A report's content, with the settings that it was read under. */
export interface Reading {
  report: Report;
  destination: DestinationRow;
  content: Content;
}

const NO_BODY = new Uint8Array();

/** A report may have no body, but a stored event always has one. */
export function eventOf({ event }: Report): Report['event'] & { body: Uint8Array } {
  return { ...event, body: event.body ?? NO_BODY };
}

/** Masks and indexes reports while earlier ones hold the lock. */
export async function readBeforeLock(
  ctx: Context,
  destinations: DestinationRow[],
  reports: Report[],
): Promise<Reading[]> {
  const readings = [];
  for (const report of reports) {
    const destination = destinations.find(({ slug }) => slug === report.destination);
    const event = eventOf(report);
    // What a body unpacks to is not counted among the bytes that waiting requests may hold.
    if (!destination || mayBePacked(bodyAt(destination, event.type, event))) continue;
    const { message } = report.failure;
    const shown = message && secretMaskerOf(ctx, destination)(message);
    const content = await readContent(destination, { event }, shown);
    readings.push({ report, destination, content });
  }
  return readings;
}

/** Leaves out what was read under other settings than `current`, whose masks may hide more. */
export function keepCurrent(readings: Reading[], current: DestinationRow): Map<Report, Content> {
  const seen = new Set(readings.map(({ destination }) => destination));
  const same = [...seen].filter((destination) => isDeepStrictEqual(destination, current));
  return new Map(
    readings
      .filter(({ destination }) => same.includes(destination))
      .map(({ report, content }) => [report, content]),
  );
}
