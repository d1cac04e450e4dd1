import { useMutation, useQueryClient } from '@tanstack/react-query';
import { EyeOff } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { problemOf, request } from '@/components/api/client';
import { EditCheck } from '@/components/contract/edit-check';
import { ContractStanding } from '@/components/contract/violations';
import { FailureMessage } from '@/components/dead-letter/failure';
import { RevealButton } from '@/components/dead-letter/reveal';
import { BodyDiff, Changes } from '@/components/dead-letter/revision-diff';
import { Standing } from '@/components/dead-letter/summary';
import { TextDiff } from '@/components/dead-letter/text-diff';
import { useLeaveWarning } from '@/components/forms/use-leave-warning';
import { deadLetterHref } from '@/components/links/dead-letters';
import { detailKey } from '@/components/queries/dead-letter';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Textarea } from '@/components/ui/input';
import { Section } from '@/components/ui/section';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { isSameValue } from '@/domain/common/expected';
import { formatBytes } from '@/domain/common/format';
import { Problem } from '@/domain/common/problem';
import { writeHeaders } from '@/domain/payloads/header-text';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { BodyEditor } from './body-editor';
import {
  changesHeaders,
  rebase,
  startDraft,
  storedText,
  writeRequest,
  type Draft,
  type Source,
} from './draft';
import { HeadersEditor } from './headers-editor';

function DraftContract({ item, draft }: { item: DeadLetterDetail; draft: Draft }): ReactNode {
  const edit = useMemo(() => {
    try {
      return writeRequest(draft);
    } catch (error) {
      // The edit is unfinished, and the editor or the save says how.
      if (error instanceof Problem) return null;
      throw error;
    }
  }, [draft]);
  return edit !== null && <EditCheck item={item} edit={edit} subject="Your edit" />;
}

function DraftChanges({ draft, stored }: { draft: Draft; stored: string | null }): ReactNode {
  const { base, upload, headers, text } = draft;
  const before = base.body.text ?? '';
  return (
    <>
      {upload && (
        <Callout>
          The body becomes {upload.name} ({formatBytes(upload.sizeBytes)}).
        </Callout>
      )}
      {text !== null && stored === null && (
        <p className="text-ink-faint">The change shows once the JSON is valid.</p>
      )}
      {stored !== null && stored !== before && <BodyDiff before={before} after={stored} />}
      {changesHeaders(draft) && (
        <TextDiff
          label="Changes to the headers"
          before={writeHeaders(base.headers)}
          after={writeHeaders(headers)}
        />
      )}
    </>
  );
}

interface ConflictProps {
  item: DeadLetterDetail;
  from: number;
  to: number;
  onCombine: () => void;
}

function Conflict({ item, from, to, onCombine }: ConflictProps): ReactNode {
  const { author, reason } = item.revisions.find(({ revision }) => revision === to) ?? {};
  return (
    <section aria-label="Conflict" className="flex flex-col gap-2">
      <Callout
        tone="danger"
        title={`${author?.name} saved revision ${to} while you were editing`}
        action={<Button onClick={onCombine}>Put my edit on top</Button>}
      >
        Their reason: “{reason}”. Their change is below, and yours is still in the editor.
      </Callout>
      <Changes item={item} from={from} to={to} />
    </section>
  );
}

interface FormProps {
  item: DeadLetterDetail;
  /** The current revision, which may move on while the draft is open. */
  latest: Source;
  onSaved: (item: DeadLetterDetail) => void;
}

export function CorrectionForm({ item, latest, onSaved }: FormProps): ReactNode {
  const queryClient = useQueryClient();
  const [draft, setDraft] = useState(() => startDraft(latest));
  const [clashed, setClashed] = useState(false);
  const [reason, setReason] = useState('');
  const { base, text, layout, upload } = draft;
  const stored = useMemo(() => storedText({ text, layout }), [text, layout]);
  const edited =
    upload !== null || changesHeaders(draft) || (text !== null && stored !== base.body.text);
  useLeaveWarning(edited);

  const save = useMutation({
    mutationFn: async () => {
      const json = writeRequest(draft, reason);
      const reply = await request('POST', `/dead-letters/${item.id}/revisions`, { json });
      return (await reply.json()) as DeadLetterDetail;
    },
    onSuccess: onSaved,
    onSettled: () => queryClient.invalidateQueries({ queryKey: detailKey(item.id) }),
  });

  const overtaken = latest.revision !== base.revision;
  // The item says so before the masked body has been read, which may never succeed.
  const revealEnded = !base.hidden && (latest.hidden || item.payload.access === 'masked');
  const revealBegan = base.hidden && !latest.hidden;
  const masksChanged =
    base.hidden &&
    latest.hidden &&
    !overtaken &&
    (base.body.text !== latest.body.text || !isSameValue(base.headers, latest.headers));
  if (!edited && (overtaken || masksChanged || base.hidden !== latest.hidden)) {
    setDraft(startDraft(latest));
  } else if (masksChanged) {
    // An edit that is kept whole would keep the values that are to be hidden.
    const next = rebase(draft, latest);
    setDraft(next.clashed ? { ...startDraft(latest), upload } : next.draft);
  }

  function combine(): void {
    const next = rebase(draft, latest);
    setDraft(next.draft);
    setClashed(next.clashed);
    save.reset();
  }

  function maySave(): Permission {
    if (!item.can.correct.allowed) return item.can.correct;
    if (!edited) return refused('Nothing has been changed yet.');
    return overtaken
      ? refused('Put your edit on top of the newer revision first.')
      : item.can.correct;
  }

  useHotkeys({ 'mod+Enter': () => maySave().allowed && !save.isPending && save.mutate() });

  if (revealEnded) {
    return (
      <Callout icon={EyeOff} title="The reveal has ended" action={<RevealButton item={item} />}>
        Your edit is kept. Reveal the values again to go on with it.
      </Callout>
    );
  }
  const shownElsewhere = overtaken && problemOf(save.error)?.currentRevision;
  return (
    <>
      <Standing item={item} />
      {overtaken && !save.isPending && (
        <Conflict item={item} from={base.revision} to={latest.revision} onCombine={combine} />
      )}
      {latest.hidden && (
        <Callout icon={EyeOff} action={<RevealButton item={item} />}>
          Hidden values stay as they are stored. Only the values that you change are saved.
        </Callout>
      )}
      {revealBegan && !overtaken && (
        <Callout
          action={
            <Button size="sm" onClick={() => setDraft(startDraft(latest))}>
              Start again with the real values
            </Button>
          }
        >
          This edit began while values were hidden, and can be saved as it is.
        </Callout>
      )}
      <div className="grid grid-cols-1 items-start gap-6 lg:grid-cols-[minmax(0,6fr)_minmax(0,5fr)]">
        <div className="flex flex-col gap-6">
          <BodyEditor draft={draft} onChange={setDraft} />
          <HeadersEditor
            headers={draft.headers}
            hidden={base.hidden}
            onChange={(headers) => setDraft({ ...draft, headers })}
          />
        </div>
        <div className="flex flex-col gap-6 lg:sticky lg:top-5">
          <Section title="Why it failed" description={!item.message && item.cause}>
            <FailureMessage item={item} />
          </Section>
          <Section title="Your changes">
            {clashed && (
              <Callout tone="warning">
                The two edits could not be combined, so yours is kept whole. Check below what it
                would undo.
              </Callout>
            )}
            {edited ? (
              <DraftChanges draft={draft} stored={stored} />
            ) : (
              <p className="text-ink-faint">None yet.</p>
            )}
            {edited ? (
              <DraftContract item={item} draft={draft} />
            ) : (
              <ContractStanding check={item.contract} subject="As it is, the body" />
            )}
          </Section>
          <div className="flex flex-col gap-3">
            <Field
              label="Reason"
              name="reason"
              error={save.error}
              help="Kept with the revision. The original never changes, and nothing is sent yet."
            >
              <Textarea
                rows={2}
                aria-required
                value={reason}
                onChange={({ target }) => setReason(target.value)}
              />
            </Field>
            {!shownElsewhere && <ErrorCallout error={save.error} />}
            <div className="flex justify-end gap-2">
              <LinkButton href={deadLetterHref(item.id)}>Cancel</LinkButton>
              <Button
                variant="primary"
                permission={maySave()}
                busy={save.isPending}
                onClick={() => save.mutate()}
              >
                Save revision {base.revision + 1}
              </Button>
            </div>
          </div>
        </div>
      </div>
    </>
  );
}
