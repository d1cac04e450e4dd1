'use client';

import { useMutation, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { KeyRound, ShieldAlert, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Copyable, CopyButton } from '@/components/ui/copy-button';
import { Time } from '@/components/ui/time';
import { formatMark } from '@/domain/audit/format-mark';
import type { AuditStatus, ChainStatus } from '@/domain/audit/replies';
import { formatNumber, plural } from '@/domain/common/format';

export function useChainStatus(): UseQueryResult<AuditStatus> {
  return useQuery({
    queryKey: ['audit', 'status'],
    queryFn: ({ signal }) => api.get<AuditStatus>('/audit/status', {}, signal),
    refetchInterval: 15_000,
  });
}

export function ChainBadge({ chain }: { chain: UseQueryResult<AuditStatus> }): ReactNode {
  const { data, error } = chain;
  if (error) return <Badge tone="warning">The chain could not be checked</Badge>;
  if (!data) return <Badge>Checking the chain…</Badge>;
  if (data.fault) {
    return (
      <Badge tone="danger" icon={ShieldAlert}>
        Chain broken
      </Badge>
    );
  }
  if (!data.lastFullCheck) return <Badge tone="warning">Chain not yet checked in full</Badge>;
  return (
    <Badge tone="success" icon={ShieldCheck}>
      Chain intact: {plural(data.records, 'record')}
    </Badge>
  );
}

function Warnings({ status: { fault, lastFullCheck } }: { status: AuditStatus }): ReactNode {
  if (fault) {
    return (
      <Callout tone="danger" icon={ShieldAlert} title={fault.problem}>
        Nixie never changes a record, so the database itself was changed, or restored to an earlier
        time. Compare the records from {formatNumber(fault.brokenAt)} on with a backup or an earlier
        export before you rely on them.
        <p className="mt-1">
          If an older backup was restored on purpose, stop Nixie, move{' '}
          <code className="text-xs">audit-checkpoint*.json</code> out of each node’s data folder and
          keep it, start again, and press Check now.
        </p>
      </Callout>
    );
  }
  if (!lastFullCheck?.unknownKeys.length) return null;
  return (
    <Callout tone="warning" icon={KeyRound} title="Some checkpoints are signed by an unknown key">
      They count for nothing. If the key is an earlier one of this server, an admin can add it to{' '}
      <code>NIXIE_AUDIT_TRUSTED_KEYS</code>. If nobody knows it, someone else wrote to the database.
      {lastFullCheck.unknownKeys.map((key) => (
        <div key={key}>
          <Copyable value={key} label="Copy the unknown key" />
        </div>
      ))}
    </Callout>
  );
}

interface PanelProps {
  status: AuditStatus;
  onChecked: () => void;
}

export function ChainPanel({ status, onChecked }: PanelProps): ReactNode {
  const { checkpoint, lastFullCheck, publicKey } = status;
  const verify = useMutation({
    mutationFn: () => api.get<ChainStatus>('/audit/verify'),
    onSuccess: onChecked,
  });
  return (
    <>
      <Warnings status={status} />
      <div
        role="group"
        aria-label="Chain status"
        className="flex flex-wrap items-center gap-x-6 gap-y-1 rounded-lg border bg-surface px-3 py-1.5 text-xs text-ink-muted"
      >
        {checkpoint ? (
          <span className="flex items-center gap-1">
            Signed through record {formatNumber(checkpoint.seq)}, <Time at={checkpoint.at} />
            <CopyButton label="Copy checkpoint" value={formatMark(checkpoint)} />
          </span>
        ) : (
          <span>Nothing is signed yet</span>
        )}
        <span className="flex items-center gap-1">
          Public key <code>{publicKey.slice(0, 16)}…</code>
          <CopyButton label="Copy public key" value={publicKey} />
        </span>
        <span className="flex items-center gap-2 lg:ml-auto">
          {lastFullCheck && (
            <span>
              Checked in full <Time at={lastFullCheck.at} />
            </span>
          )}
          <Button size="sm" busy={verify.isPending} onClick={() => verify.mutate()}>
            Check now
          </Button>
        </span>
      </div>
      <ErrorCallout error={verify.error} />
    </>
  );
}
