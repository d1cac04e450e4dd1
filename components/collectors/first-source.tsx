'use client';

import { Magnet } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { NEW_COLLECTOR_HREF } from '@/components/links/collectors';
import { IMPORT_HREF } from '@/components/links/files';
import { useCollectorStatuses } from '@/components/queries/collectors';
import { LinkButton } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { Card } from '@/components/ui/section';
import { permitAdding } from '@/domain/setup/destination';
import { CollectorBadge } from './health';

/** The first run's other way in, which needs no destination, token or change to an application. */
export function FirstSource(): ReactNode {
  const { data: collectors = [] } = useCollectorStatuses();
  return (
    <Card className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center gap-x-6 gap-y-3">
        <div className="min-w-0 flex-1 basis-72">
          <h3 className="font-medium">Have dead letters already?</h3>
          <p className="text-ink-faint">
            Collect them from RabbitMQ, Kafka, Amazon SQS, Pub/Sub, BullMQ, Sidekiq or a PostgreSQL
            table, or{' '}
            <Link href={IMPORT_HREF} className="link">
              import a file
            </Link>
            .
          </p>
        </div>
        <LinkButton icon={Magnet} href={NEW_COLLECTOR_HREF} permission={permitAdding(useMe())}>
          Connect a source
        </LinkButton>
      </div>
      {collectors.map((collector) => (
        <p key={collector.slug} className="flex items-center gap-2 border-t pt-3">
          <CollectorBadge collector={collector} />
          {collector.name}
        </p>
      ))}
    </Card>
  );
}
