import type { ArchiveKind } from '@/components/archive/archive-menu';
import { ENDPOINTS_HREF } from '@/components/links/endpoints';

export const ARCHIVE_KIND: ArchiveKind = {
  path: '/endpoints',
  href: ENDPOINTS_HREF,
  words: {
    archive:
      'Every request gets a 404 and is not stored, so turn the sender off first. Its events are kept, and those that wait are still delivered.',
    restore: 'It returns to the list, and accepts requests again unless it is disabled.',
    remove:
      'It has stored no event. Its settings and secrets are deleted for good, and its address answers with a 404.',
  },
};
