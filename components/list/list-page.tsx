'use client';

import { FileUp, Search } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useState, type ReactNode } from 'react';
import { IMPORT_HREF } from '@/components/links/files';
import { SORTS } from '@/components/queries/dead-letters';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { ViewsMenu } from '@/components/views/views-menu';
import { UNFINISHED } from '@/domain/events/dead-letter';
import { FacetMenus, StateTabs } from './facets';
import { asText, findMistake, listSpans, pinTimes, unpinTimes, type Mistake } from './filter';
import { FilterBar, MISTAKE_ID } from './filter-bar';
import { Results } from './results';
import { TimeMenu } from './time-menu';

const VIEW = {
  /** Everything is `?q=`. */
  q: parseAsString.withDefault(UNFINISHED),
  sort: parseAsStringLiteral(SORTS).withDefault('newest'),
  open: parseAsString,
};

interface PointedProps extends Mistake {
  q: string;
  onFilter: (q: string) => void;
}

function PointedMistake({ q, message, start, end, onFilter }: PointedProps): ReactNode {
  const text = asText(q);
  const action = text && (
    <Button icon={Search} onClick={() => onFilter(text)}>
      Search for it as text
    </Button>
  );
  return (
    <div id={MISTAKE_ID} className="p-4 md:p-5">
      <Callout tone="danger" title={message} action={action}>
        <p className="my-1.5 font-mono text-xs whitespace-pre-wrap">
          {q.slice(0, start)}
          <mark className="bg-transparent text-danger underline decoration-wavy underline-offset-4">
            {q.slice(start, end)}
          </mark>
          {q.slice(end)}
        </p>
        Nothing is listed until the filter is mended.
      </Callout>
    </div>
  );
}

export function ListPage(): ReactNode {
  const [{ q, sort, open }, setView] = useQueryStates(VIEW);
  const mistake = findMistake(q);
  // The address holds instants, so a copied link and a batch mean what was on the screen.
  const [spans, setSpans] = useState<Record<string, string>>({});
  const relativeQ = unpinTimes(q, spans);

  function onFilter(next: string): void {
    const now = new Date();
    setSpans({ ...spans, ...listSpans(next, now) });
    void setView({ q: pinTimes(next, now), open: null }, { history: 'push' });
  }

  return (
    <>
      <header
        className={`flex min-h-12 shrink-0 flex-wrap items-center gap-x-3 gap-y-1.5 border-b px-4 py-1.5 md:pr-3 md:pl-5 ${open && !mistake ? 'max-xl:hidden' : ''}`}
      >
        <h1 className="font-semibold">Dead letters</h1>
        <FilterBar q={q} onChange={onFilter} />
        <div className="flex flex-wrap items-center gap-0.5 max-sm:mr-4 max-sm:-ml-2">
          {!mistake && (
            <>
              <FacetMenus q={q} onChange={onFilter} />
              <TimeMenu q={q} spans={spans} onChange={onFilter} />
            </>
          )}
          <ViewsMenu q={relativeQ} onChange={onFilter} />
          <LinkButton
            href={IMPORT_HREF}
            variant="ghost"
            icon={FileUp}
            iconBelow="xl"
            className="max-sm:px-1.5"
          >
            Import
          </LinkButton>
        </div>
      </header>
      {mistake ? (
        <PointedMistake q={q} onFilter={onFilter} {...mistake} />
      ) : (
        <div className="relative grid min-h-0 flex-1 grid-cols-[minmax(0,1fr)_auto] grid-rows-[auto_minmax(0,1fr)]">
          <div className={open ? 'max-xl:hidden' : undefined}>
            <StateTabs q={q} onChange={onFilter} />
          </div>
          {/* A selection belongs to one filter, and ends with it. The tabs stay, and keep the focus. */}
          <Results
            key={q}
            {...{ q, sort, onFilter }}
            openId={open}
            onSort={(next) => void setView({ sort: next })}
            onOpen={(id) =>
              void setView({ open: id }, { history: id && !open ? 'push' : 'replace' })
            }
          />
        </div>
      )}
    </>
  );
}
