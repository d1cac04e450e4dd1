'use client';

import { useMutation } from '@tanstack/react-query';
import { History, Pause, Play, Send } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, withQuery } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { ArchiveMenu } from '@/components/archive/archive-menu';
import { DESTINATIONS_HREF } from '@/components/links/destinations';
import { useDestination } from '@/components/queries/destinations';
import { SensitivityBadge } from '@/components/ui/badge';
import { Button, LinkButton } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Fact, LastTime, OpenCount } from '@/components/ui/facts';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { ErrorState, LoadingState } from '@/components/ui/states';
import { permit, refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { formatNumber } from '@/domain/common/format';
import type { DestinationDetail, TestResult } from '@/domain/setup/destination-replies';
import { ARCHIVE_KIND } from './archive-kind';
import { DestinationForm } from './destination-form';
import { HealthBadge } from './health-badge';
import { MergeButton } from './merge-button';
import { Notices } from './notices';
import { ReasonDialog, type Command } from './reason-dialog';
import { TestOutcome } from './test-outcome';

const CRUMBS = [{ href: DESTINATIONS_HREF, label: 'Destinations' }];

function Health({ destination }: { destination: DestinationDetail }): ReactNode {
  return (
    <Card>
      <dl className="grid grid-cols-2 gap-4 sm:grid-cols-4">
        <Fact term="Open dead letters">
          <OpenCount destination={destination} />
        </Fact>
        <Fact term="Last good send">
          <LastTime at={destination.lastSuccessAt} />
        </Fact>
        <Fact term="Last failed send">
          <LastTime at={destination.lastFailureAt} />
        </Fact>
        <Fact term="Owners who can approve">{formatNumber(destination.approverCount)}</Fact>
      </dl>
    </Card>
  );
}

function permitTest(
  { can, placeholder, archivedAt }: DestinationDetail,
  edited: boolean,
): Permission {
  if (!can.configure.allowed) return can.configure;
  if (archivedAt) return refused('Restore it first.');
  if (placeholder) return refused('Give it an address first.');
  return edited ? refused('A test uses the saved settings. Save first.') : can.configure;
}

function Stored({ destination }: { destination: DestinationDetail }): ReactNode {
  const { slug, team, pausedAt, can } = destination;
  const offersMerge =
    destination.placeholder && (!destination.mergedInto || destination.openCount > 0);
  const me = useMe();
  const [command, setCommand] = useState<Command | null>(null);
  const [edited, setEdited] = useState(false);
  const test = useMutation({
    mutationFn: () => api.post<TestResult>(`/destinations/${slug}/test`),
  });
  return (
    <>
      <PageHeader
        title={destination.name}
        crumbs={CRUMBS}
        meta={
          <>
            <HealthBadge destination={destination} />
            <SensitivityBadge sensitivity={destination.sensitivity} />
          </>
        }
        actions={
          <>
            <LinkButton
              variant="ghost"
              icon={History}
              href={withQuery('/audit', { destination: slug })}
              permission={permit(me, 'audit', team)}
            >
              History
            </LinkButton>
            {offersMerge && <MergeButton destination={destination} />}
            <Button
              icon={Send}
              busy={test.isPending}
              permission={permitTest(destination, edited)}
              onClick={() => test.mutate()}
            >
              {destination.kind === 'http' ? 'Send a test' : 'Check the queue'}
            </Button>
            {destination.archivedAt === null && (
              <Button
                icon={pausedAt ? Play : Pause}
                variant={pausedAt ? 'primary' : 'secondary'}
                permission={can.pause}
                onClick={() => setCommand(pausedAt ? 'resume' : 'pause')}
              >
                {pausedAt ? 'Resume' : 'Pause'}
              </Button>
            )}
            <ArchiveMenu kind={ARCHIVE_KIND} subject={destination} />
          </>
        }
      />
      <PageBody>
        <div className="flex flex-col gap-3">
          <Notices destination={destination} onCommand={setCommand} />
          <div role="status" className="empty:hidden">
            {test.data && <TestOutcome result={test.data} />}
          </div>
          <ErrorCallout error={test.error} />
          <Health destination={destination} />
        </div>
        <DestinationForm
          stored={destination}
          permission={can.configure}
          onEdited={setEdited}
          onSaved={test.reset}
        />
      </PageBody>
      {command && <ReasonDialog slug={slug} command={command} onClose={() => setCommand(null)} />}
    </>
  );
}

export function DestinationView({ slug }: { slug: string }): ReactNode {
  const { data, error, refetch } = useDestination(slug);
  if (data) return <Stored key={slug} destination={data} />;
  return (
    <>
      <PageHeader title={slug} crumbs={CRUMBS} />
      {error ? <ErrorState error={error} onRetry={refetch} /> : <LoadingState rows={8} />}
    </>
  );
}
