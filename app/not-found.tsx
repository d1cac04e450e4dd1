import type { ReactNode } from 'react';
import { DeadEnd } from '@/components/shell/dead-end';

export default function NotFound(): ReactNode {
  return (
    <DeadEnd title="No such address">There is no page here. The link may be mistyped.</DeadEnd>
  );
}
