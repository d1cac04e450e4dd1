'use client';

import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useBatchCall } from '@/components/queries/batches';
import { useKept } from '@/components/queries/kept';
import { ErrorCallout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Textarea } from '@/components/ui/input';
import { Card, Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { isPaced, NOTHING_CAN_TAKE_IT } from '@/domain/batches/batch';
import { formatEstimate } from '@/domain/batches/pace-words';
import type { BatchDetail } from '@/domain/batches/replies';
import { Approvers } from './approvers';
import { KeyButton } from './key-button';
import { PaceFields, RateField, readPace, toPaceText, type PaceText } from './pace-fields';
import { ACTION_TEXT, describeBatch } from './words';

const SAVE_AFTER_MS = 400;
/** A touch screen would cover the plan with its keyboard. */
const IS_TOUCH = '(pointer: coarse)';

function permitSubmit(batch: BatchDetail, paceText: PaceText): Permission {
  if (batch.total === 0) return refused(NOTHING_CAN_TAKE_IT);
  if (batch.counts.waiting === 0)
    return refused(batch.correction ? 'No item would change.' : 'Every item would be skipped.');
  if (!batch.can.submit.allowed || readPace(paceText)) return batch.can.submit;
  return refused('Correct the pace first.');
}

/** What is left to decide about a draft, and the one button that submits it. */
export function SubmitPanel({ batch }: { batch: BatchDetail }): ReactNode {
  const [paceText, setPaceText] = useState(() => toPaceText(batch.pace));
  // It outlasts a look at a warning's items, and the wait while some are left out.
  const kept = useKept<string>('reason', batch.id);
  const [reason, setReason] = useState(() => kept.read() ?? batch.reason);
  const [unsaved, setUnsaved] = useState<PaceText | null>(null);
  const save = useBatchCall(batch.id);
  const submit = useBatchCall(batch.id);
  const { mutate: savePace } = save;
  const isReplay = batch.action === 'replay';
  const hasPace = isPaced(batch.action);
  const needsApproval = batch.approval.required > 0;
  const disabled = !batch.can.submit.allowed;

  const reasonBox = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const box = reasonBox.current;
    // On a page that came from the server, they may be in a field already.
    if (!box || document.activeElement?.matches('input, textarea') || matchMedia(IS_TOUCH).matches)
      return;
    // The count and the warnings stay in sight, even where this panel comes below them.
    box.focus({ preventScroll: true });
    box.setSelectionRange(box.value.length, box.value.length);
  }, []);

  // The server works out the duration, so the pace is saved as it is typed.
  useEffect(() => {
    const pace = unsaved && readPace(unsaved);
    if (!pace) return;
    const timer = setTimeout(() => savePace({ command: 'changeRate', pace }), SAVE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [unsaved, savePace]);

  function changePace(text: PaceText): void {
    setPaceText(text);
    setUnsaved(text);
  }

  /** The pace on the screen is saved first, and a failure to save it stops the submit. */
  function saveAndSubmit(): void {
    const send = ({ planHash }: BatchDetail): void =>
      submit.mutate({ command: 'submit', reason, planHash });
    const pace = readPace(paceText);
    setUnsaved(null);
    if (!hasPace) send(batch);
    else if (pace) save.mutate({ command: 'changeRate', pace }, { onSuccess: send });
  }

  const error = submit.error ?? save.error;
  return (
    <Card flush className="divide-y *:p-4">
      {hasPace && (
        <Section
          title="Pace"
          className="gap-3"
          actions={
            batch.estimatedDurationMs !== null && (
              <span role="status" className="text-ink-muted">
                Takes {formatEstimate(batch.estimatedDurationMs)}
              </span>
            )
          }
        >
          {isReplay ? (
            <PaceFields
              error={error}
              value={paceText}
              count={batch.counts.waiting}
              cap={batch.target.maxRatePerSecond}
              disabled={disabled}
              onChange={changePace}
            />
          ) : (
            <RateField
              error={error}
              value={paceText.rate}
              disabled={disabled}
              onChange={(rate) => changePace({ ...paceText, rate })}
            />
          )}
        </Section>
      )}
      <Section title="Approval">
        {needsApproval ? (
          <Approvers batch={batch} />
        ) : (
          <p className="text-ink-muted">
            {batch.correction
              ? 'None needed, since nothing is sent. Whoever approves the replay sees these steps.'
              : `None needed. It starts ${isReplay && paceText.startAt !== null ? 'at the set time' : 'when you submit it'}.`}
          </p>
        )}
      </Section>
      <div className="flex flex-col gap-3 bg-sunken">
        <Field label="Reason" name="reason" error={error}>
          <Textarea
            ref={reasonBox}
            value={reason}
            disabled={disabled}
            onChange={({ target }) => {
              setReason(target.value);
              kept.keep(target.value);
            }}
          />
        </Field>
        <ErrorCallout error={error} />
        <KeyButton
          shortcut="mod+Enter"
          size="lg"
          variant="primary"
          icon={needsApproval ? undefined : ACTION_TEXT[batch.action].icon}
          permission={permitSubmit(batch, paceText)}
          busy={submit.isPending || (save.isPending && unsaved === null)}
          onClick={saveAndSubmit}
        >
          {needsApproval
            ? 'Request approval'
            : describeBatch({ ...batch, total: batch.counts.waiting })}
        </KeyButton>
        <p className="text-center text-xs text-ink-faint">
          {!batch.can.submit.allowed && `${batch.can.submit.reason} `}
          {batch.expiresAt && (
            <>
              This preview expires <Time at={batch.expiresAt} />.
            </>
          )}
        </p>
      </div>
    </Card>
  );
}
