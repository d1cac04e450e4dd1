import type { ReactNode } from 'react';
import type { Clash } from '@/components/api/use-edits';
import { Button } from '@/components/ui/button';
import { DialogFooter } from '@/components/ui/dialog';
import { ALLOWED } from '@/domain/access/abilities';
import { onSubmitFields, type ReadField } from './form';
import { permitSaving, SaveError, type Write } from './save-error';

interface Props {
  submitLabel: string;
  danger?: boolean;
  write: Write;
  /** Of settings that someone else may be editing too. */
  edits?: Clash;
  onSubmit: (field: ReadField) => void;
  children: ReactNode;
}

/** The inside of a dialog that saves something: its fields, what went wrong, and its buttons. */
export function DialogForm(props: Props): ReactNode {
  const { submitLabel, danger, write, edits, onSubmit, children } = props;
  return (
    <form noValidate onSubmit={onSubmitFields(onSubmit)}>
      <div className="flex flex-col gap-4">
        {children}
        <SaveError edits={edits} write={write} />
      </div>
      <DialogFooter>
        <Button
          type="submit"
          variant={danger ? 'danger' : 'primary'}
          busy={write.isPending}
          permission={permitSaving(edits, ALLOWED)}
        >
          {submitLabel}
        </Button>
      </DialogFooter>
    </form>
  );
}
