'use client';

import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { api, errorMessage, problemOf } from '@/components/api/client';
import type { Selection } from '@/components/api/selection';
import { ReasonForm } from '@/components/forms/reason-form';
import { batchHref } from '@/components/links/batches';
import { LinkButton } from '@/components/ui/button';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { ExactText } from '@/components/ui/exact-text';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import type { BatchAction } from '@/domain/batches/batch';
import type { DraftBatchInput } from '@/domain/batches/requests';
import type { BatchDetail } from '@/domain/batches/replies';
import { plural } from '@/domain/common/format';
import type { LeftOut as LeftOutItems } from '@/domain/common/replies';
import { LeftOut } from './left-out';
import { MoveTarget } from './move-target';
import { ACTION_TEXT } from './words';

interface StartBatchProps {
  action: BatchAction;
  selection: Selection;
  /** How many items `q` matches, if that is known. */
  count?: number;
  /** What `q` matches, in words, for when it is not on the page. */
  subject?: string;
  /** Which items these are, since a key may have been pressed for others. */
  named?: string;
  open: boolean;
  onOpenChange: (open: boolean) => void;
}

interface Part {
  destination: string;
  owner: string;
  count: number;
  id?: string;
  /** Why this part has no draft. */
  refusal?: string;
}

/** The parts' counts and what is left out add up to the selection. */
interface Split {
  parts: Part[];
  leftOut: LeftOutItems[];
}

/** One draft, or one for each part of a selection that spans destinations or teams. */
export async function draftParts(
  input: DraftBatchInput,
  post = (part: DraftBatchInput): Promise<BatchDetail> => api.post('/batches', part),
): Promise<Split> {
  const draft = async (q = input.q): Promise<Part> => {
    const { id, destination, owner, total, progress } = await post({ ...input, q });
    return { id, destination, owner, count: progress?.total ?? total };
  };
  try {
    return { parts: [await draft()], leftOut: [] };
  } catch (error) {
    const { destinations, leftOut = [] } = problemOf(error) ?? {};
    if (!destinations) throw error;
    const parts: Part[] = [];
    for (const { q, ...part } of destinations) {
      parts.push(await draft(q).catch((fault) => ({ ...part, refusal: errorMessage(fault) })));
    }
    return { parts, leftOut };
  }
}

export function PartList({ parts, leftOut }: Split): ReactNode {
  const ids = parts.flatMap(({ id }) => id ?? []);
  return (
    <>
      <p role="status">
        A batch has one destination and one owner, so this selection was split. Preview and submit
        each part.
      </p>
      <ul className="my-3 divide-y rounded-md border">
        {parts.map(({ destination, owner, count, id, refusal }) => (
          <li key={`${destination} ${owner}`} className="flex items-center gap-3 px-3 py-2">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-medium">{destination}</p>
              <p className="text-ink-faint">
                {plural(count, 'item')} · {owner}
              </p>
              {refusal && <p className="text-danger">{refusal}</p>}
            </div>
            {id && (
              <LinkButton href={batchHref(id, ids)} aria-label={`Preview ${destination}`}>
                Preview
              </LinkButton>
            )}
          </li>
        ))}
      </ul>
      <LeftOut batch={{ leftOut }} />
      <DialogFooter closeLabel="Close" />
    </>
  );
}

function StartBatch({ action, selection, count }: StartBatchProps): ReactNode {
  const router = useRouter();
  const [to, setTo] = useState(action === 'move' ? '' : undefined);
  const [first, setFirst] = useState('');
  // A slip becomes a number that the API refuses, and never no limit.
  const limit = first.trim() === '' ? undefined : Number(first) || 0;
  const draft = useMutation({
    mutationFn: (reason: string) => draftParts({ action, reason, to, limit, ...selection }),
  });

  function openOnlyPart({ parts: [only, ...others] }: Split): void {
    if (only?.id && others.length === 0) router.push(batchHref(only.id));
  }

  if (draft.data && draft.data.parts.length > 1) return <PartList {...draft.data} />;
  return (
    <ReasonForm
      placeholder={ACTION_TEXT[action].sampleReason}
      help="Kept in the audit trail. Nothing changes until you submit the preview."
      submitLabel="Preview"
      busy={draft.isPending || draft.isSuccess}
      error={draft.error}
      after={
        action === 'replay' &&
        count !== 1 && (
          <Field
            label="Only the first"
            name="limit"
            help="How many of the oldest to take."
            error={draft.error}
            optional
            className="mt-4"
          >
            <Input
              inputMode="numeric"
              placeholder="All"
              value={first}
              onChange={(event) => setFirst(event.target.value)}
            />
          </Field>
        )
      }
      onSubmit={(reason) => draft.mutate(reason, { onSuccess: openOnlyPart })}
    >
      {action === 'move' && <MoveTarget value={to ?? ''} error={draft.error} onChange={setTo} />}
    </ReasonForm>
  );
}

/** Asks for the reason, drafts a batch of the selection, and goes to its preview. */
export function StartBatchDialog(props: StartBatchProps): ReactNode {
  const { action, selection, subject = 'everything that matches', open, onOpenChange } = props;
  const count = 'ids' in selection ? selection.ids.length : props.count;
  const { verb, effect } = ACTION_TEXT[action];
  const title = `${verb} ${count === undefined ? subject : plural(count, 'item')}`;
  return (
    <Dialog open={open} onOpenChange={onOpenChange} title={title} description={effect}>
      {props.named && (
        <p className="mb-4 border-l-2 border-accent pl-3 font-medium wrap-anywhere">
          <ExactText>{props.named}</ExactText>
        </p>
      )}
      <StartBatch {...props} count={count} />
    </Dialog>
  );
}
