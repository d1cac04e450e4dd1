'use client';

import { useId, useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useSettingsWrite } from '@/components/api/use-settings-write';
import { collectorHref } from '@/components/links/collectors';
import { useDestinationRoute } from '@/components/queries/collectors';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { fieldError } from '@/components/ui/field';
import { FieldMessage } from '@/components/ui/field-message';
import { Input } from '@/components/ui/input';
import { Link } from '@/components/ui/link';
import type { DestinationRoute } from '@/domain/brokers/replies';
import { describeRoute, type Route } from '@/domain/frameworks/route';
import type { DestinationDetail } from '@/domain/setup/destination-replies';

type Named = NonNullable<DestinationRoute['route']>;

const NOT_CALLED =
  'Nixie does not call it directly. Choose a queue that it reads, or give a URL below.';
const WHY: Record<Route['kind'], string> = {
  exchange:
    'Sent there again, a message would reach every queue that is bound to it, and not only the one whose consumer failed.',
  topic:
    'Sent there again, a message would reach every subscriber, and not only the one that failed.',
  subscription:
    'Nixie could not look up its topic: it is gone, or the key lacks pubsub.subscriptions.get on it. Give the topic’s full name.',
  transport:
    'That is a name in the application’s settings, and the broker has no queue of that name.',
  function: NOT_CALLED,
  target: NOT_CALLED,
  dead_letter_queue: 'Nixie does not guess which consumer they were for.',
};

function Receivers({ route }: { route: Named }): ReactNode {
  const { kind, receivers, problem, collector } = route;
  if (kind === 'dead_letter_queue' && receivers?.length)
    return (
      <p>
        That queue gets the dead letters of{' '}
        <span className="font-medium text-ink">{receivers.join(', ')}</span>.
      </p>
    );
  if (kind !== 'exchange') return null;
  if (receivers?.length === 0) return <p>No queue is bound to it now.</p>;
  if (receivers) {
    return (
      <p>
        These would each get a copy:{' '}
        <span className="font-medium text-ink">{receivers.join(', ')}</span>.
      </p>
    );
  }
  return (
    <p>
      {problem
        ? `Nixie could not list those queues: ${problem}. Check`
        : 'To see those queues, give'}{' '}
      the management port of{' '}
      <Link href={collectorHref(collector)} className="link">
        {collector}
      </Link>
      .
    </p>
  );
}

function ChooseQueue({ slug, route }: { slug: string; route: Named }): ReactNode {
  const [queue, setQueue] = useState('');
  const listId = useId();
  const choose = useSettingsWrite('destinations', () =>
    api.patch<DestinationDetail>(`/destinations/${slug}`, {
      collector: route.collector,
      queue: queue.trim(),
    }),
  );
  const mistake = fieldError(choose.error, 'queue');
  const title =
    route.kind === 'dead_letter_queue'
      ? `These messages from ${route.name} name no origin`
      : `These messages name ${describeRoute(route)}, and no queue`;
  return (
    <Callout tone="warning" title={title}>
      <p>{WHY[route.kind]}</p>
      <Receivers route={route} />
      <form
        className="mt-2 flex flex-wrap items-center gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          choose.mutate(undefined);
        }}
      >
        <div className="w-64">
          <Input
            required
            list={listId}
            aria-label="Queue to replay to"
            aria-invalid={mistake ? true : undefined}
            placeholder="Queue"
            className="font-mono"
            autoComplete="off"
            value={queue}
            onChange={({ target }) => setQueue(target.value)}
          />
        </div>
        <datalist id={listId}>
          {route.receivers?.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Button type="submit" variant="primary" busy={choose.isPending}>
          Use this queue
        </Button>
        <span className="text-xs">This holds for later messages too, and sends nothing yet.</span>
      </form>
      <FieldMessage message={mistake} />
      <ErrorCallout error={choose.error} className="mt-2" />
    </Callout>
  );
}

/** For a placeholder. One that a collector made for an exchange or the like asks for the queue. */
export function AddressWanted({ destination }: { destination: DestinationDetail }): ReactNode {
  const { slug, can } = destination;
  const route = useDestinationRoute(slug, can.configure.allowed).data?.route;
  if (route) return <ChooseQueue slug={slug} route={route} />;
  return (
    <Callout tone="warning" title="This is a placeholder">
      Dead letters came in for it, and Nixie does not know where to send them. Its bodies stay
      hidden, and nothing can be replayed, until it has an address. Choose its team and sensitivity
      before you save.
    </Callout>
  );
}
