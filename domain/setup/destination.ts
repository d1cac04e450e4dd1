import { ALLOWED, canAnywhere, refused } from '../access/abilities';
import type { Grant, Permission } from '../access/replies';
import { Problem } from '../common/problem';

export function permitAdding(holder: { roles: Grant[] }): Permission {
  return canAnywhere(holder, 'configure') ? ALLOWED : refused('This needs the admin role.');
}

/** A query may hold a secret, so this is the form that everyone but admins sees. */
export function withoutQuery(url: string): string {
  return url.replace(/[?#].*$/s, '');
}

export function isSameOrigin(url: string, other: string): boolean {
  return URL.canParse(url) && URL.canParse(other) && new URL(url).origin === new URL(other).origin;
}

/** Why nothing can be replayed to a destination, if it cannot. */
export function whyNoReplay({
  url,
  archivedAt,
}: {
  url: string | null;
  archivedAt: Date | null;
}): string | null {
  const orMove = 'first, or you can move its items to another.';
  if (archivedAt !== null)
    return `This destination is archived. An admin must restore it ${orMove}`;
  return url === null
    ? `This destination has no address yet. An admin must complete it ${orMove}`
    : null;
}

export function requireReplayable(destination: Parameters<typeof whyNoReplay>[0]): void {
  const refusal = whyNoReplay(destination);
  if (refusal) throw new Problem('conflict', refusal);
}
