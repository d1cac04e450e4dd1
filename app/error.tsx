'use client';

import type { ReactNode } from 'react';
import { DeadEnd } from '@/components/shell/dead-end';

export default function ErrorPage(): ReactNode {
  return (
    <DeadEnd title="This page could not be shown" reload>
      The fault is in the page alone. Stored items and running batches are not affected.
    </DeadEnd>
  );
}
