import { Bot, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { Callout } from '@/components/ui/callout';
import type { BatchDetail } from '@/domain/batches/replies';

/** Says that a program drafted the batch, and in whose name. */
export function ViaNotice({ batch }: { batch: BatchDetail }): ReactNode {
  const { via, requestedBy, status, approval } = batch;
  if (!via) return null;
  if (via.kind === 'token') {
    return (
      <Callout icon={KeyRound} title={`From the service token “${via.name}”`}>
        {requestedBy.name} made that token, and so counts as the requester
        {approval.required > 0 && ' and cannot approve this'}.
      </Callout>
    );
  }
  const isDraft = status === 'draft';
  return (
    <Callout tone={isDraft ? 'warning' : undefined} icon={Bot} title="An assistant drafted this">
      It used {requestedBy.name}’s token “{via.name}”.
      {isDraft &&
        ' Text in a payload or an error can mislead an assistant, so check the items and the reason before you submit.'}
    </Callout>
  );
}
