'use client';

import { useQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import { parseAsArrayOf, parseAsString, useQueryState } from 'nuqs';
import { useEffect, useState, type ReactNode } from 'react';
import { api, apiUrl } from '@/components/api/client';
import { Input } from '@/components/ui/input';
import { PageBody, PageHeader } from '@/components/ui/page';
import { EmptyState, Loaded } from '@/components/ui/states';
import { plural } from '@/domain/common/format';
import type { ApiDescription } from '@/domain/common/openapi';
import { Introduction } from './introduction';
import { OperationRow } from './operation';
import { listOperations, searchOperations, type Listed } from './search';

function reveal(operationId: string): void {
  const row = document.getElementById(operationId);
  row?.scrollIntoView();
  row?.querySelector('button')?.focus({ preventScroll: true });
}

function Reference(props: { description: ApiDescription; search: string }): ReactNode {
  const { description, search } = props;
  const [open, setOpen] = useQueryState('open', parseAsArrayOf(parseAsString).withDefault([]));
  const [linked] = useState(open.at(-1));
  useEffect(() => {
    if (linked) reveal(linked);
  }, [linked]);

  function toggle(name: string): void {
    void setOpen(open.includes(name) ? open.filter((other) => other !== name) : [...open, name]);
  }

  function show(name: string): void {
    if (!open.includes(name)) toggle(name);
    reveal(name);
  }

  function renderSection(title: string, operations: Listed[]): ReactNode {
    return (
      <section key={title} aria-label={title}>
        <h2 className="mb-2 font-semibold">{title}</h2>
        <ul className="divide-y overflow-clip rounded-lg border">
          {operations.map((operation) => (
            <OperationRow
              key={operation.operationId}
              operation={operation}
              api={description}
              open={open.includes(operation.operationId)}
              onToggle={() => toggle(operation.operationId)}
            />
          ))}
        </ul>
      </section>
    );
  }

  const operations = listOperations(description);
  if (search.trim()) {
    const found = searchOperations(operations, search);
    if (found.length === 0) return <EmptyState icon={SearchX} title="No route matches" />;
    return renderSection(plural(found.length, 'route'), found);
  }
  return (
    <>
      <Introduction description={description} onShow={show} />
      {description.tags.map(({ name }) =>
        renderSection(
          name,
          operations.filter(({ tags }) => tags.includes(name)),
        ),
      )}
    </>
  );
}

export function ReferenceScreen(): ReactNode {
  const [search, setSearch] = useQueryState('q', { defaultValue: '' });
  const query = useQuery({
    queryKey: ['openapi'],
    queryFn: ({ signal }) => api.get<ApiDescription>('/openapi.json', {}, signal),
    staleTime: Infinity,
  });
  const actions = (
    <>
      <a href={apiUrl('/openapi.json')} download className="link mr-2 font-mono text-xs">
        openapi.json
      </a>
      <div className="w-56">
        <Input
          type="search"
          aria-label="Find a route"
          placeholder="Find a route, such as replay"
          value={search}
          onChange={(event) => void setSearch(event.target.value)}
        />
      </div>
    </>
  );
  return (
    <>
      <PageHeader title="API reference" actions={actions} />
      <PageBody>
        <Loaded query={query} rows={12}>
          {(description) => <Reference description={description} search={search} />}
        </Loaded>
      </PageBody>
    </>
  );
}
