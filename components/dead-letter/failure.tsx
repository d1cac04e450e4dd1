import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { ExactText } from '@/components/ui/exact-text';
import type { ExceptionView } from '@/domain/causes/replies';
import { plural } from '@/domain/common/format';
import type { DeadLetterDetail } from '@/domain/triage/replies';

type Frames = ExceptionView['frames'];

const BOX = 'overflow-y-auto rounded-md border bg-sunken font-mono text-xs leading-5 wrap-anywhere';

function toRuns(frames: Frames): Frames[] {
  const runs: Frames[] = [];
  for (const frame of frames) {
    const run = runs.at(-1);
    if (run?.[0]?.isLibrary === frame.isLibrary) run.push(frame);
    else runs.push([frame]);
  }
  return runs;
}

function Run({ frames }: { frames: Frames }): ReactNode {
  const lines = frames.map(({ text }, index) => (
    <div key={index} className="pl-8 -indent-4 whitespace-pre-wrap">
      <ExactText>{text}</ExactText>
    </div>
  ));
  if (!frames[0]?.isLibrary) return lines;
  return (
    <details className="group text-ink-faint">
      <summary className="flex min-h-6 w-fit cursor-pointer list-none items-center gap-0.5 font-sans hover:text-ink">
        <ChevronRight aria-hidden className="size-3.5 group-open:rotate-90" />
        {plural(frames.length, 'library frame')}
      </summary>
      {lines}
    </details>
  );
}

/** The root cause comes first, since it is what a reader looks for. */
function Chain({ exceptions }: { exceptions: ExceptionView[] }): ReactNode {
  return (
    <ol aria-label="Exceptions" tabIndex={0} className={clsx(BOX, 'max-h-96 divide-y')}>
      {exceptions.toReversed().map(({ type, message, frames, isTelling }, index) => (
        <li key={index} className={clsx('px-3 py-2', !isTelling && 'text-ink-muted')}>
          <p className="whitespace-pre-wrap">
            {index > 0 && <span className="font-sans text-ink-faint">which led to </span>}
            <b className={clsx('font-semibold', isTelling && 'text-danger')}>
              <ExactText>{type}</ExactText>
            </b>
            {type && message && ': '}
            <ExactText>{message}</ExactText>
          </p>
          {toRuns(frames).map((run, place) => (
            <Run key={place} frames={run} />
          ))}
        </li>
      ))}
    </ol>
  );
}

/** The receiver's words, which are only ever text. */
export function FailureMessage({ item }: { item: DeadLetterDetail }): ReactNode {
  const { status, message, exceptions } = item;
  const [isRaw, setRaw] = useState(false);
  if (status === null && !message) return null;
  const text = (
    <p
      role="group"
      aria-label="Error text"
      tabIndex={0}
      className={clsx(BOX, 'px-3 py-2 whitespace-pre-wrap', isRaw ? 'max-h-96' : 'max-h-36')}
    >
      {status !== null && <b className="mr-2 font-semibold text-danger">{status}</b>}
      <ExactText>{message}</ExactText>
    </p>
  );
  if (!message || exceptions.length === 0) return text;
  const notes = [
    status !== null && `Status ${status}`,
    message.includes(' cut …]') && 'Shortened to fit',
  ];
  return (
    <div className="flex flex-col gap-1">
      {isRaw ? text : <Chain exceptions={exceptions} />}
      <div className="flex items-center gap-1">
        <span className="flex-1 text-xs text-ink-faint">{notes.filter(Boolean).join(' · ')}</span>
        <Button size="sm" variant="ghost" onClick={() => setRaw(!isRaw)}>
          {isRaw ? 'Show the chain' : 'Show as printed'}
        </Button>
        <CopyButton value={message} label="Copy the error text" />
      </div>
    </div>
  );
}
