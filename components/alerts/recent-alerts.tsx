import { BellRing } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { usePaged } from '@/components/api/use-paged';
import { REFRESH_MS } from '@/components/queries/alerts';
import { Badge } from '@/components/ui/badge';
import { Select } from '@/components/ui/input';
import { LoadMore } from '@/components/ui/load-more';
import { Card, Section } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { Tone } from '@/components/ui/tone';
import { plural } from '@/domain/common/format';
import type { AlertChannel } from '@/domain/setup/replies';
import type { AlertState } from '@/domain/triage/alert';
import type { Alert } from '@/domain/triage/replies';

const STATE_LOOK: Record<AlertState | 'retrying', { tone: Tone; label: string }> = {
  waiting: { tone: 'neutral', label: 'Waiting' },
  retrying: { tone: 'warning', label: 'Retrying' },
  sent: { tone: 'success', label: 'Sent' },
  failed: { tone: 'danger', label: 'Failed' },
  cancelled: { tone: 'neutral', label: 'Cancelled' },
};

function Delivery({ alert }: { alert: Alert }): ReactNode {
  const { state, error, attemptCount, nextAttemptAt } = alert;
  const { tone, label } = STATE_LOOK[state === 'waiting' && error ? 'retrying' : state];
  return (
    <>
      <div className="flex items-center gap-2 text-xs whitespace-nowrap text-ink-faint">
        <Badge tone={tone}>{label}</Badge>
        {nextAttemptAt && <Time at={nextAttemptAt} />}
        {attemptCount > 1 && <span>{plural(attemptCount, 'attempt')}</span>}
      </div>
      {error && <div className="max-w-64 text-xs wrap-anywhere text-ink-faint">{error}</div>}
    </>
  );
}

function AlertRows({ alerts }: { alerts: Alert[] }): ReactNode {
  if (alerts.length === 0) {
    return (
      <EmptyState icon={BellRing} title="No alerts yet">
        A channel hears only of what happens after it was added.
      </EmptyState>
    );
  }
  return (
    <Table
      label="Alerts"
      head={
        <>
          <Th>Alert</Th>
          <Th className="max-sm:hidden">Team</Th>
          <Th className="max-sm:hidden">Channel</Th>
          <Th>Delivery</Th>
          <Th className="max-sm:hidden">Raised</Th>
        </>
      }
    >
      {alerts.map((alert) => (
        <Tr key={alert.id}>
          <Td className="w-full max-w-0 sm:min-w-72">
            <a href={alert.url} className="block truncate leading-6 font-medium hover:underline">
              {alert.title}
            </a>
            <div className="truncate text-xs text-ink-faint">{alert.lines.join(' ')}</div>
          </Td>
          <Td className="whitespace-nowrap text-ink-muted max-sm:hidden">{alert.team}</Td>
          <Td className="whitespace-nowrap text-ink-muted max-sm:hidden">{alert.channel}</Td>
          <Td className="sm:min-w-48">
            <Delivery alert={alert} />
          </Td>
          <Td className="text-ink-muted max-sm:hidden">
            <Time at={alert.createdAt} />
          </Td>
        </Tr>
      ))}
    </Table>
  );
}

export function RecentAlerts({ channels }: { channels: AlertChannel[] }): ReactNode {
  const [channel, setChannel] = useQueryState('channel', parseAsString);
  const query = usePaged<Alert>(
    ['alerts'],
    '/alerts',
    { channel },
    { refetchInterval: REFRESH_MS },
  );
  const slugs = new Set([...channels.map(({ slug }) => slug), ...(channel ? [channel] : [])]);
  return (
    <Section
      title="Recent alerts"
      description="Kept for 30 days."
      actions={
        <Select
          aria-label="Channel"
          className="w-44"
          value={channel ?? ''}
          onChange={(event) => void setChannel(event.target.value || null)}
        >
          <option value="">All channels</option>
          {[...slugs].map((slug) => (
            <option key={slug}>{slug}</option>
          ))}
        </Select>
      }
    >
      <Card flush>
        <Loaded query={query}>{(alerts) => <AlertRows alerts={alerts} />}</Loaded>
        <LoadMore query={query} />
      </Card>
    </Section>
  );
}
