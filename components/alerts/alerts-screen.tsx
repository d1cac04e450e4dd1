'use client';

import { BellRing, Lock, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useAlertChannels } from '@/components/queries/alerts';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card, Section } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { permitAdding } from '@/domain/setup/destination';
import type { AlertChannel } from '@/domain/setup/replies';
import { ChannelForm } from './channel-form';
import { ChannelRow } from './channel-row';
import { RecentAlerts } from './recent-alerts';

function Channels({ onEdit }: { onEdit: (channel: AlertChannel) => void }): ReactNode {
  const query = useAlertChannels();
  return (
    <>
      <Section
        title="Channels"
        description="Each gets one alert for an incident, with a link and no payload."
      >
        <Card flush>
          <Loaded query={query} rows={3}>
            {(channels) =>
              channels.length === 0 ? (
                <EmptyState icon={BellRing} title="Nobody is alerted yet">
                  Add a channel to hear in Slack, Teams or PagerDuty, by webhook or by email when
                  failures begin or an approval waits.
                </EmptyState>
              ) : (
                <ul className="divide-y">
                  {channels.map((channel) => (
                    <ChannelRow
                      key={channel.slug}
                      channel={channel}
                      onEdit={() => onEdit(channel)}
                    />
                  ))}
                </ul>
              )
            }
          </Loaded>
        </Card>
      </Section>
      {query.data && query.data.length > 0 && <RecentAlerts channels={query.data} />}
    </>
  );
}

export function AlertsScreen(): ReactNode {
  const permission = permitAdding(useMe());
  const [editing, setEditing] = useState<{ channel?: AlertChannel } | null>(null);
  return (
    <>
      <PageHeader
        title="Alerts"
        actions={
          <Button
            variant="primary"
            icon={Plus}
            permission={permission}
            onClick={() => setEditing({})}
          >
            Add a channel
          </Button>
        }
      />
      <PageBody>
        {permission.allowed ? (
          <Channels onEdit={(channel) => setEditing({ channel })} />
        ) : (
          <EmptyState icon={Lock} title="Admins look after alerts">
            Ask one to send your team’s alerts to Slack, Teams, PagerDuty, a webhook or email.
          </EmptyState>
        )}
      </PageBody>
      <Dialog
        wide
        open={editing !== null}
        onOpenChange={() => setEditing(null)}
        title={editing?.channel ? `Edit ${editing.channel.slug}` : 'Add a channel'}
      >
        <ChannelForm channel={editing?.channel} onSaved={() => setEditing(null)} />
      </Dialog>
    </>
  );
}
