'use client';

import { Maximize2, X } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { problemOf } from '@/components/api/client';
import { ContractStanding } from '@/components/contract/violations';
import { DEAD_LETTERS_HREF, deadLetterHref } from '@/components/links/dead-letters';
import { useDeadLetter } from '@/components/queries/dead-letter';
import { ItemRetention } from '@/components/retention/item-retention';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { CopyButton } from '@/components/ui/copy-button';
import { PageBody, PageHeader } from '@/components/ui/page';
import { ErrorState, Loaded } from '@/components/ui/states';
import { BodySection } from './body-view';
import { Facts, Summary } from './summary';
import { Timeline } from './timeline';
import { Conflicts, Headers, Revisions } from './versions';

export const LIST_CRUMB = { href: DEAD_LETTERS_HREF, label: 'Dead letters' };

/** The list around it is drawn again several times for each move. */
const Detail = memo(function Detail({ id, hotkeys }: { id: string; hotkeys: boolean }): ReactNode {
  const query = useDeadLetter(id);
  // Someone whose role was taken away must not go on seeing what was loaded before.
  if (problemOf(query.error)?.code === 'forbidden') return <ErrorState error={query.error} />;
  return (
    <Loaded query={query} rows={10}>
      {(item) => (
        <div className="@container">
          {query.error && (
            <Callout tone="warning" className="mb-4">
              This may be out of date: {query.error.message}
            </Callout>
          )}
          <div className="grid grid-cols-1 gap-x-10 gap-y-6 @4xl:grid-cols-[minmax(0,1fr)_23rem]">
            <div className="flex flex-col gap-6">
              <Summary item={item} hotkeys={hotkeys} />
              <ContractStanding
                check={item.contract}
                subject={item.corrected ? `Revision ${item.revision}` : 'The body'}
              />
              <BodySection item={item} />
              <Headers item={item} />
              <Conflicts item={item} />
              <Revisions item={item} />
            </div>
            <div className="flex flex-col gap-6">
              <Facts item={item} />
              <Timeline item={item} />
              <ItemRetention item={item} />
            </div>
          </div>
        </div>
      )}
    </Loaded>
  );
});

export function DetailPage({ id }: { id: string }): ReactNode {
  return (
    <>
      <PageHeader
        crumbs={[LIST_CRUMB]}
        title={`Dead letter ${id}`}
        meta={<CopyButton value={id} label="Copy the dead letter’s id" className="-ml-2" />}
      />
      <PageBody>
        <Detail id={id} hotkeys />
      </PageBody>
    </>
  );
}

/** The same view, beside the list. */
export function DetailPanel({
  id,
  hotkeys,
  onClose,
}: {
  id: string;
  hotkeys: boolean;
  onClose: () => void;
}): ReactNode {
  return (
    <aside
      aria-label={`Dead letter ${id}`}
      className="flex w-full min-w-0 shrink-0 flex-col xl:w-1/2 xl:max-w-3xl xl:border-l"
    >
      <div className="flex h-9.25 shrink-0 items-center gap-0.5 border-b pr-3 pl-4">
        <span className="truncate font-medium">Dead letter {id}</span>
        <CopyButton value={id} label="Copy the dead letter’s id" className="mr-auto" />
        <LinkButton
          size="sm"
          variant="ghost"
          icon={Maximize2}
          href={deadLetterHref(id)}
          aria-label="Open as a page"
        />
        <Button size="sm" variant="ghost" icon={X} aria-label="Close" onClick={onClose} />
      </div>
      <div className="relative min-h-0 flex-1 overflow-y-auto p-4">
        <Detail id={id} hotkeys={hotkeys} />
      </div>
    </aside>
  );
}
