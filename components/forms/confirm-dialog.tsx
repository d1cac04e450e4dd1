import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Dialog, DialogFooter } from '@/components/ui/dialog';

interface Props {
  title: string;
  description: ReactNode;
  verb: string;
  danger?: boolean;
  write: { error: Error | null; isPending: boolean; mutate: (input: undefined) => void };
  onClose: () => void;
  children?: ReactNode;
}

/** Asks before one write that takes no input. It is open while it is mounted. */
export function ConfirmDialog(props: Props): ReactNode {
  const { title, description, verb, danger = true, write, onClose, children } = props;
  return (
    <Dialog open onOpenChange={onClose} title={title} description={description}>
      <div className="flex flex-col gap-2">
        {children}
        <ErrorCallout error={write.error} />
      </div>
      <DialogFooter>
        <Button
          variant={danger ? 'danger' : 'primary'}
          busy={write.isPending}
          onClick={() => write.mutate(undefined)}
        >
          {verb}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
