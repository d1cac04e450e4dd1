import type { ArchiveKind } from '@/components/archive/archive-menu';
import { DESTINATIONS_HREF } from '@/components/links/destinations';

export const ARCHIVE_KIND: ArchiveKind = {
  path: '/destinations',
  href: DESTINATIONS_HREF,
  words: {
    archive:
      'It leaves the list, and nothing more is sent to it. Its history is kept. A failure that arrives later is still stored and shown.',
    restore:
      'It returns to the list, with the settings that it had. If it was merged, new reports stay here again.',
    remove:
      'It has no history. Its settings and secrets are deleted for good, and its audit records stay.',
  },
};
