import { useMutation } from '@tanstack/react-query';
import { FlaskConical, Pencil } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useMemo, useState, type ReactNode } from 'react';
import { problemOf } from '@/components/api/client';
import type { Selection } from '@/components/api/selection';
import { useIsRevealed } from '@/components/api/use-me';
import { draftParts, PartList } from '@/components/batches/start-batch-dialog';
import { ACTION_TEXT } from '@/components/batches/words';
import { FailureMessage } from '@/components/dead-letter/failure';
import { CodeEditor } from '@/components/forms/code-editor';
import { useLeaveWarning } from '@/components/forms/use-leave-warning';
import { batchHref } from '@/components/links/batches';
import {
  postCorrection,
  useExample,
  type Example,
  type Subjects,
} from '@/components/queries/correct-many';
import { useKept } from '@/components/queries/kept';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Dialog } from '@/components/ui/dialog';
import { Field, fieldError } from '@/components/ui/field';
import { Textarea } from '@/components/ui/input';
import { Section } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { ALLOWED, refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { formatNumber } from '@/domain/common/format';
import { prettyJson } from '@/domain/payloads/body';
import { ExamplePicker, ExampleResult } from './example';
import { RevealEnded } from './reveal-ended';
import { deriveRows, listPaths, readRows, toRow, tryOnExample, type StepRow } from './step-rows';
import { StepsForm } from './steps-form';

/** The steps come from an edited example until they are changed in the form. */
interface Work {
  rows: StepRow[];
  /** What the editor holds, once it has been typed in. */
  edited: string | null;
  /** Why the edit gives no steps. */
  refusal: string | null;
}

/** What a dry run was made from. */
interface Tried {
  rows: StepRow[];
  reason: string;
  revealedId: string | null;
}

const NO_WORK: Work = { rows: [], edited: null, refusal: null };

function laidOut(example: Example | undefined): string | null {
  const { kind, text, cut } = example?.body ?? {};
  return kind === 'json' && text && !cut ? prettyJson(text) : null;
}

export function Workbench({
  selection,
  subjects,
}: {
  selection: Selection;
  subjects: Subjects;
}): ReactNode {
  const router = useRouter();
  // For Back from the dry run.
  const kept = useKept<Tried>('correction', selection, subjects.earlier?.id);
  const [tried] = useState(kept.read);
  const [index, setIndex] = useState(0);
  const [work, setWork] = useState(() => ({
    ...NO_WORK,
    rows: tried?.rows ?? subjects.earlier?.correction?.steps.map(toRow) ?? [],
  }));
  const [reason, setReason] = useState(tried?.reason ?? subjects.earlier?.reason ?? '');
  const query = useExample(subjects.exampleIds[index] ?? '');
  const text = useMemo(() => laidOut(query.data), [query.data]);
  const paths = useMemo(() => listPaths(text ?? ''), [text]);
  const { value: steps, problem } = useMemo(() => readRows(work.rows), [work.rows]);
  // The item whose revealed values the work was made from.
  const [revealedId, setRevealedId] = useState(tried?.revealedId ?? null);
  const revealEnded = !useIsRevealed(revealedId) && revealedId !== null;
  // An edit is of one text, and must not go on showing it once its masks have changed.
  const [editedText, setEditedText] = useState(text);
  if (query.data && !revealEnded && text !== editedText) {
    setEditedText(text);
    setWork({ ...NO_WORK, rows: work.rows });
  }
  const isEditing = work.edited !== null || work.rows.length === 0;

  const draft = useMutation({
    mutationFn: () =>
      draftParts({ action: 'correct', reason, ...selection }, (input) =>
        postCorrection(input, steps ?? []),
      ),
    onSuccess: ({ parts: [first, ...others] }) => {
      kept.keep({ rows: work.rows, reason, revealedId });
      if (first?.id && others.length === 0) router.push(batchHref(first.id));
    },
  });
  const isSplit = (draft.data?.parts.length ?? 0) > 1;
  const busy = draft.isPending || draft.isSuccess;
  const isKept = work.rows === tried?.rows && reason === tried.reason;
  useLeaveWarning(
    work.rows.length > 0 && !draft.isSuccess && !isKept,
    'The steps of this correction are not saved.',
  );

  function change(next: Work): void {
    setWork(next);
    if (query.data?.item.payload.revealedUntil) setRevealedId(query.data.item.id);
    if (draft.isError) draft.reset();
  }

  function edit(edited: string): void {
    const { value: rows = work.rows, problem: fault } = deriveRows(text ?? '', edited);
    change({
      rows,
      edited,
      refusal: fault ? (fault.extras.errors?.[0]?.message ?? fault.message) : null,
    });
  }

  function editResult(): void {
    const masked = query.data?.body.masked ?? false;
    const edited = (steps && tryOnExample(text ?? '', masked, steps).value) ?? text;
    change({ ...work, edited });
  }

  function pick(next: number): void {
    setIndex(next);
    setWork({ ...NO_WORK, rows: work.rows });
    if (draft.isError) draft.reset();
  }

  function restart(): void {
    setWork(NO_WORK);
    setReason('');
    setRevealedId(null);
    draft.reset();
  }

  function mayRun(): Permission {
    if (work.refusal) return refused(work.refusal);
    if (work.rows.length === 0) return refused('There are no steps yet.');
    return problem ? refused('Finish the steps first.') : ALLOWED;
  }

  useHotkeys({ 'mod+Enter': () => mayRun().allowed && !busy && !revealEnded && draft.mutate() });

  if (revealEnded) return <RevealEnded id={revealedId} onRestart={restart} />;
  const mistakes = (problem?.extras ?? problemOf(draft.error))?.errors ?? [];
  const shownElsewhere =
    mistakes[0]?.field.startsWith('patch[') || fieldError(draft.error, 'reason');
  return (
    <div className="grid grid-cols-1 items-start gap-6 lg:grid-cols-2">
      <Section
        title="Example"
        description={
          isEditing ? 'Edit it as it should have been.' : 'What the steps do to one item.'
        }
        actions={
          <ExamplePicker
            example={query.data}
            index={index}
            count={subjects.exampleIds.length}
            onPick={pick}
          />
        }
      >
        <Loaded query={query} rows={8}>
          {(example) => (
            <>
              <FailureMessage item={example.item} />
              {text === null && (
                <Callout>
                  This body is not JSON, is hidden whole, or is too large to show. Try the next
                  example.
                </Callout>
              )}
              {text !== null && isEditing && (
                <CodeEditor label="Example" isJson value={work.edited ?? text} onChange={edit} />
              )}
              {work.refusal && <Callout tone="warning">{work.refusal}</Callout>}
              {text !== null && steps && !work.refusal && (
                <ExampleResult {...{ example, text, steps }} showsDiff={!isEditing} />
              )}
              {text !== null && !isEditing && (
                <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-ink-faint">
                  <Button size="sm" icon={Pencil} onClick={editResult}>
                    Edit this example
                  </Button>
                  Typing in it derives the steps afresh.
                </p>
              )}
            </>
          )}
        </Loaded>
      </Section>
      <div className="flex flex-col gap-6">
        <Section
          title="Steps"
          description="Applied in order. An item that any of them does not fit is left alone."
        >
          <StepsForm
            rows={work.rows}
            paths={paths}
            mistakes={mistakes}
            onChange={(rows) => change({ ...NO_WORK, rows })}
          />
        </Section>
        <div className="flex flex-col gap-3">
          <Field
            label="Reason"
            name="reason"
            error={draft.error}
            help="Kept with each revision. The dry run changes nothing."
          >
            <Textarea
              rows={2}
              aria-required
              value={reason}
              placeholder={ACTION_TEXT.correct.sampleReason}
              onChange={({ target }) => setReason(target.value)}
            />
          </Field>
          {!shownElsewhere && <ErrorCallout error={draft.error} />}
          <Button
            variant="primary"
            icon={FlaskConical}
            shortcut="mod+Enter"
            className="self-end"
            permission={mayRun()}
            busy={busy}
            onClick={() => draft.mutate()}
          >
            Dry run on {formatNumber(subjects.total, subjects.capped)}{' '}
            {subjects.total === 1 ? 'item' : 'items'}
          </Button>
        </div>
      </div>
      <Dialog
        open={isSplit}
        onOpenChange={() => draft.reset()}
        title="Dry runs"
        description={ACTION_TEXT.correct.effect}
      >
        {draft.data && <PartList {...draft.data} />}
      </Dialog>
    </div>
  );
}
