import { withQuery } from '@/components/api/client';

export function auditHref(
  filter: { actor: string } | { deadLetterId: string } | { eventId: string },
): string {
  return withQuery('/audit', filter);
}
