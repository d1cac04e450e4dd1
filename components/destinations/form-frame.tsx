import type { ReactNode, Ref } from 'react';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { teamsWith, type Me } from '@/domain/access';

/** A blank form, in a team that this person may configure. */
export function blankFor<Values extends { team: string }>(me: Me, blank: Values): Values {
  const teams = teamsWith(me, 'configure');
  return { ...blank, team: (teams !== 'all' && teams[0]) || blank.team };
}

interface LongFormProps {
  ref: Ref<HTMLFormElement>;
  label: string;
  onSubmit: () => void;
  children: ReactNode;
}

/** A form that ends in a `SaveBar`. A focused field scrolls clear of the bar. */
export function LongForm({ ref, label, onSubmit, children }: LongFormProps): ReactNode {
  return (
    <form
      ref={ref}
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

interface SaveBarProps {
  /** What saving would also do, a sentence each. */
  consequences: string[];
  error: Error | null;
  children: ReactNode;
}

export function SaveBar({ consequences, error, children }: SaveBarProps): ReactNode {
  return (
    <div className="sticky bottom-0 -mx-1 flex flex-col gap-2 border-t bg-surface px-1 py-3">
      {consequences.map((sentence) => (
        <Callout key={sentence} tone="warning">
          {sentence}
        </Callout>
      ))}
      <ErrorCallout error={error} />
      <div className="flex flex-wrap items-center justify-end gap-2">{children}</div>
    </div>
  );
}
