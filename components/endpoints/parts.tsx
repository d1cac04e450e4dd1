import { Archive, CircleCheck, CircleDashed, CircleOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { destinationHref } from '@/components/links/destinations';
import { Badge } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import type { Endpoint } from '@/domain/setup/replies';

export function EndpointBadge({ endpoint }: { endpoint: Endpoint }): ReactNode {
  if (endpoint.archivedAt) {
    return (
      <Badge tone={endpoint.refusedLastDay > 0 ? 'warning' : undefined} icon={Archive}>
        Archived
      </Badge>
    );
  }
  if (endpoint.disabled) {
    return (
      <Badge tone="warning" icon={CircleOff}>
        Disabled
      </Badge>
    );
  }
  if (endpoint.lastEventAt === null) return <Badge icon={CircleDashed}>No events yet</Badge>;
  return (
    <Badge tone="success" icon={CircleCheck}>
      Enabled
    </Badge>
  );
}

export function DestinationLinks({ slugs }: { slugs: string[] }): ReactNode {
  return (
    <span className="flex flex-wrap gap-x-3 gap-y-1">
      {slugs.map((slug) => (
        <Link key={slug} href={destinationHref(slug)} className="whitespace-nowrap hover:underline">
          {slug}
        </Link>
      ))}
    </span>
  );
}
