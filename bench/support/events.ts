import { reportOf } from '../seed-reports';

export const DESTINATION = 'billing';

/** Events are numbered, and a number always gives the same id and 1 KB body. */
export function numbers(from: number, count: number) {
  return Array.from({ length: count }, (_, index) => from + index);
}

export function reportFor(n: number) {
  const at = new Date(Date.now() - 60_000);
  return reportOf(DESTINATION, n, { firstAt: at, at }) as {
    event: { id: string; type: string; body: string };
    failure: { status: number; message: string };
  };
}

export function eventFor(n: number) {
  const { id, body } = reportFor(n).event;
  return { id, body };
}

export function inChunks<Item>(items: Item[], size: number) {
  const starts = numbers(0, Math.ceil(items.length / size));
  return starts.map((n) => items.slice(n * size, (n + 1) * size));
}
