'use client';

import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Time } from '@/components/ui/time';
import { permit } from '@/domain/access';
import { BROKER_KINDS } from '@/domain/collector';
import { collectorHref } from './links';
import { useCollectorStatuses } from './queries';

/** A quiet chart means nothing while a collector is out of contact, so this stands above them. */
export function SilentCollectors(): ReactNode {
  const me = useMe();
  const { data = [], error } = useCollectorStatuses();
  if (error) return <Callout tone="warning">The health of collectors could not be loaded.</Callout>;
  const silent = data.filter(({ health }) => health === 'silent' || health === 'failing');
  if (silent.length === 0) return null;
  return (
    <section aria-label="Silent collectors" className="flex flex-col gap-2">
      {silent.map(({ slug, name, kind, team, lastContactAt }) => (
        <Callout
          key={slug}
          tone="warning"
          icon={Unplug}
          title={`The collector ${name} is out of contact`}
          action={
            <LinkButton
              size="sm"
              href={collectorHref(slug)}
              permission={permit(me, 'configure', team)}
            >
              See why<span className="sr-only"> for {name}</span>
            </LinkButton>
          }
        >
          Its {BROKER_KINDS[kind].label} dead letters are not reaching Nixie. Last contact:{' '}
          {lastContactAt ? <Time at={lastContactAt} /> : 'never'}.
        </Callout>
      ))}
    </section>
  );
}
