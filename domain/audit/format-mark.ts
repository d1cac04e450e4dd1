import type { Mark } from './evidence';

export function formatMark({ seq, hash }: Mark): string {
  return `${seq}:${hash}`;
}
