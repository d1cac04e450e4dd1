'use client';

import { EyeOff, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { collectorHref } from '@/components/links/collectors';
import { useCollectorStatuses } from '@/components/queries/collectors';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Time } from '@/components/ui/time';
import { can } from '@/domain/access/abilities';
import { BROKER_KINDS } from '@/domain/brokers/registry';

/** A quiet chart means nothing while a collector is out of contact or incomplete, so this stands above them. */
export function SilentCollectors(): ReactNode {
  const me = useMe();
  const { data = [], error } = useCollectorStatuses();
  if (error) return <Callout tone="warning">The health of collectors could not be loaded.</Callout>;
  const silent = data.filter(({ health }) => ['silent', 'failing', 'incomplete'].includes(health));
  if (silent.length === 0) return null;
  return (
    <section aria-label="Collectors that need attention" className="flex flex-col gap-2">
      {silent.map(({ slug, name, kind, team, lastContactAt, health, unseen }) => (
        <Callout
          key={slug}
          tone="warning"
          icon={health === 'incomplete' ? EyeOff : Unplug}
          title={`The collector ${name} ${health === 'incomplete' ? 'cannot see some failures' : 'is out of contact'}`}
          action={
            <LinkButton
              size="sm"
              href={
                can(me, 'configure', team) ? collectorHref(slug) : `/collector-health?slugs=${slug}`
              }
            >
              See why<span className="sr-only"> for {name}</span>
            </LinkButton>
          }
        >
          {health === 'incomplete' ? (
            unseen?.text
          ) : (
            <>
              Its {BROKER_KINDS[kind].label} dead letters are not reaching Nixie. Last contact:{' '}
              {lastContactAt ? <Time at={lastContactAt} /> : 'never'}.
            </>
          )}
        </Callout>
      ))}
    </section>
  );
}
