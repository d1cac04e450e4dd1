'use client';

import { BellRing, Lock } from 'lucide-react';
import { type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useAlertChannels } from '@/components/queries/alerts';
import { ListScreen } from '@/components/settings/list-screen';
import { EmptyState } from '@/components/ui/states';
import { permitAdding } from '@/domain/setup/destination';
import { ChannelForm } from './channel-form';
import { ChannelRow } from './channel-row';
import { RecentAlerts } from './recent-alerts';

export function AlertsScreen(): ReactNode {
  const query = useAlertChannels();
  return (
    <ListScreen
      wide
      title="Alerts"
      description="Each channel gets one alert for an incident, with a link and no payload."
      addLabel="Add a channel"
      permission={permitAdding(useMe())}
      query={query}
      keyOf={({ slug }) => slug}
      locked={
        <EmptyState icon={Lock} title="Admins look after alerts">
          Ask one to send your team’s alerts to Slack, Teams, PagerDuty, a webhook or email.
        </EmptyState>
      }
      empty={
        <EmptyState icon={BellRing} title="Nobody is alerted yet">
          Add a channel to hear in Slack, Teams or PagerDuty, by webhook or by email when failures
          begin or an approval waits.
        </EmptyState>
      }
      list={(channels, edit) => (
        <ul aria-label="Channels" className="divide-y">
          {channels.map((channel) => (
            <ChannelRow key={channel.slug} channel={channel} onEdit={() => edit(channel)} />
          ))}
        </ul>
      )}
      form={(channel, close) => <ChannelForm channel={channel} onSaved={close} />}
      after={query.data?.[0] && <RecentAlerts channels={query.data} />}
    />
  );
}
