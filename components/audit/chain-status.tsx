'use client';

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { RefreshCw, ShieldAlert, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { CopyButton } from '@/components/ui/copy-button';
import { formatNumber, plural } from '@/components/ui/format';
import { Tooltip } from '@/components/ui/tooltip';
import type { ChainStatus } from '@/domain/audit-query';

const CHECKPOINT_HELP =
  'The latest record’s number and hash. Kept outside Nixie, they later show that the trail was neither cut short nor rewritten.';

/** A check reads the whole trail, so it runs once for each visit and then only when asked. */
export function useChainStatus(): UseQueryResult<ChainStatus> {
  return useQuery({
    queryKey: ['audit', 'verify'],
    queryFn: ({ signal }) => api.get<ChainStatus>('/audit/verify', {}, signal),
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
}

interface Props {
  chain: UseQueryResult<ChainStatus>;
}

export function ChainBadge({ chain: { data, error, isFetching } }: Props): ReactNode {
  if (isFetching) return <Badge>Checking the chain…</Badge>;
  if (error || !data) return <Badge tone="warning">The chain could not be checked</Badge>;
  return data.ok ? (
    <Badge tone="success" icon={ShieldCheck}>
      Chain intact: {plural(data.checked, 'record')}
    </Badge>
  ) : (
    <Badge tone="danger" icon={ShieldAlert}>
      Chain broken
    </Badge>
  );
}

export function ChainActions({ chain, onRefresh }: Props & { onRefresh: () => void }): ReactNode {
  const { data } = chain;
  return (
    <>
      {data?.ok && data.lastHash && (
        <Tooltip content={CHECKPOINT_HELP}>
          <span>
            <CopyButton label="Copy checkpoint" value={`${data.checked} ${data.lastHash}`}>
              Copy checkpoint
            </CopyButton>
          </span>
        </Tooltip>
      )}
      <Button size="sm" icon={RefreshCw} busy={chain.isFetching} onClick={onRefresh}>
        Refresh
      </Button>
    </>
  );
}

export function ChainWarning({ chain: { data } }: Props): ReactNode {
  if (!data || data.ok) return null;
  return (
    <Callout
      tone="danger"
      icon={ShieldAlert}
      title={`Record ${formatNumber(data.brokenAt)} was changed or removed`}
    >
      Nixie never does this, so it was done in the database itself. The records before it hold.
      Compare this one and those after it with a backup before you rely on them.
    </Callout>
  );
}
