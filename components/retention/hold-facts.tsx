import { Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Time } from '@/components/ui/time';
import type { LegalHold } from '@/domain/destinations/replies';

export function HoldFacts({
  hold: { by, at, reason },
  label = 'On legal hold',
}: {
  hold: LegalHold;
  label?: string;
}): ReactNode {
  return (
    <div className="wrap-anywhere">
      <span className="inline-flex align-top">
        <Badge tone="warning" icon={Scale}>
          {label}
        </Badge>
      </span>{' '}
      {reason}
      <p className="text-xs text-ink-faint">
        By {by}, <Time at={at} />
      </p>
    </div>
  );
}
