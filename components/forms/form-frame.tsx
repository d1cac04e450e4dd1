import type { ReactNode } from 'react';
import type { Clash } from '@/components/api/use-edits';
import { Callout } from '@/components/ui/callout';
import { teamsWith } from '@/domain/access/abilities';
import type { Me } from '@/domain/access/replies';
import { SaveError, type Write } from './save-error';
import { useLeaveWarning } from './use-leave-warning';

/** A blank form, in a team that this person may configure. */
export function blankFor<Values extends { team: string }>(me: Me, blank: Values): Values {
  const teams = teamsWith(me, 'configure');
  return { ...blank, team: (teams !== 'all' && teams[0]) || blank.team };
}

interface LongFormProps {
  label: string;
  isEdited: boolean;
  write: Write;
  onSubmit: () => void;
  children: ReactNode;
}

/** A form that ends in a `SaveBar`. A focused field scrolls clear of the bar. */
export function LongForm({ label, isEdited, write, onSubmit, children }: LongFormProps): ReactNode {
  useLeaveWarning(isEdited && !write.isPending && !write.isSuccess);
  return (
    <form
      noValidate
      aria-label={label}
      className="[&_:is(input,select,textarea,button,summary)]:scroll-mb-32"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

interface SaveBarProps {
  edits?: Clash;
  /** What saving would also do, a sentence each. */
  consequences?: string[];
  write: Write;
  children: ReactNode;
}

export function SaveBar({ edits, consequences = [], write, children }: SaveBarProps): ReactNode {
  return (
    <div className="sticky bottom-0 -mx-1 flex flex-col gap-2 border-t bg-surface px-1 py-3">
      {consequences.map((sentence) => (
        <Callout key={sentence} tone="warning">
          {sentence}
        </Callout>
      ))}
      <SaveError edits={edits} write={write} />
      <div className="flex flex-wrap items-center justify-end gap-2">{children}</div>
    </div>
  );
}
