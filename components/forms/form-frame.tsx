import type { ReactNode } from 'react';
import type { Edits } from '@/components/api/use-edits';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { refused, teamsWith } from '@/domain/access/abilities';
import type { Me, Permission } from '@/domain/access/replies';
import { nameFields } from '@/domain/common/expected';

/** A blank form, in a team that this person may configure. */
export function blankFor<Values extends { team: string }>(me: Me, blank: Values): Values {
  const teams = teamsWith(me, 'configure');
  return { ...blank, team: (teams !== 'all' && teams[0]) || blank.team };
}

interface LongFormProps {
  label: string;
  onSubmit: () => void;
  children: ReactNode;
}

/** A form that ends in a `SaveBar`. A focused field scrolls clear of the bar. */
export function LongForm({ label, onSubmit, children }: LongFormProps): ReactNode {
  return (
    <form
      noValidate
      aria-label={label}
      className="[&_:is(input,select,textarea,button)]:scroll-mb-32"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

type Clash = Pick<Edits<object>, 'overtaken' | 'takeTheirs'>;

export function permitSaving({ overtaken }: Clash, permission: Permission): Permission {
  return overtaken.length > 0 ? refused('Look at the other change first.') : permission;
}

interface SaveBarProps {
  edits: Clash;
  /** What saving would also do, a sentence each. */
  consequences: string[];
  error: Error | null;
  onDismissError: () => void;
  children: ReactNode;
}

export function SaveBar({
  edits,
  consequences,
  error,
  onDismissError,
  children,
}: SaveBarProps): ReactNode {
  function takeTheirs(): void {
    edits.takeTheirs();
    onDismissError();
  }

  return (
    <div className="sticky bottom-0 -mx-1 flex flex-col gap-2 border-t bg-surface px-1 py-3">
      {consequences.map((sentence) => (
        <Callout key={sentence} tone="warning">
          {sentence}
        </Callout>
      ))}
      {edits.overtaken.length > 0 ? (
        <Callout
          tone="danger"
          title={`Someone else changed the ${nameFields(edits.overtaken)} while you were editing`}
          action={<Button onClick={takeTheirs}>Show their version</Button>}
        >
          Make your change again on their version. Your edits to other settings are kept.
        </Callout>
      ) : (
        <ErrorCallout error={error} />
      )}
      <div className="flex flex-wrap items-center justify-end gap-2">{children}</div>
    </div>
  );
}
