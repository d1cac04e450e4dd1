import { CircleOff, Pencil, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useEdits } from '@/components/api/use-edits';
import { ArchiveMenu } from '@/components/archive/archive-menu';
import { DialogForm } from '@/components/forms/dialog-form';
import { ReasonForm } from '@/components/forms/reason-form';
import { useEndpointWrite } from '@/components/queries/endpoints';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import type { EndpointDetail } from '@/domain/setup/replies';
import { SENDERS } from '@/domain/setup/senders';
import { ARCHIVE_KIND } from './archive-kind';
import { NameField, SettingFields, type Form } from './endpoint-fields';
import { toChange, toValues } from './form-values';

interface DialogProps {
  endpoint: EndpointDetail;
  onClose: () => void;
}

function useChange(slug: string): ReturnType<typeof useEndpointWrite<object>> {
  return useEndpointWrite((body: object) => api.patch<EndpointDetail>(`/endpoints/${slug}`, body));
}

function EditDialog({ endpoint, onClose }: DialogProps): ReactNode {
  const edits = useEdits(toValues(endpoint), { toleranceSeconds: (typed) => `${typed} s` });
  const save = useChange(endpoint.slug);
  const form: Form = { values: edits.values, set: edits.set, error: save.error };
  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title="Edit endpoint"
      description="Events that are already stored keep the destinations that they had."
    >
      <DialogForm
        submitLabel="Save"
        write={save}
        edits={edits}
        onSubmit={() => save.mutate(toChange(endpoint, edits.values), { onSuccess: onClose })}
      >
        <NameField form={form} />
        <SettingFields form={form} />
      </DialogForm>
    </Dialog>
  );
}

function SwitchDialog({ endpoint, onClose }: DialogProps): ReactNode {
  // Fixed at opening, so that a colleague's change cannot turn this dialog into its opposite.
  const [disabled] = useState(!endpoint.disabled);
  const { mutate, error, isPending } = useChange(endpoint.slug);
  const verb = disabled ? 'Disable' : 'Enable';
  const warning = `Every request gets a 404 and is not stored. To stop sending and lose nothing, pause the destination instead. The sender’s retries: ${SENDERS[endpoint.scheme].retries}`;
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`${verb} this endpoint`}
      description={disabled ? warning : 'Requests are accepted again at once.'}
    >
      <ReasonForm
        optional
        submitLabel={verb}
        danger={disabled}
        busy={isPending}
        error={error}
        onSubmit={(reason) =>
          mutate({ disabled, reason: reason.trim() || undefined }, { onSuccess: onClose })
        }
      />
    </Dialog>
  );
}

export function EndpointActions({ endpoint }: { endpoint: EndpointDetail }): ReactNode {
  const [dialog, setDialog] = useState<'edit' | 'switch'>();
  const permission = endpoint.can.configure;
  const onClose = (): void => setDialog(undefined);
  return (
    <>
      <Button icon={Pencil} permission={permission} onClick={() => setDialog('edit')}>
        Edit
      </Button>
      {endpoint.archivedAt === null && (
        <Button
          icon={endpoint.disabled ? Play : CircleOff}
          permission={permission}
          onClick={() => setDialog('switch')}
        >
          {endpoint.disabled ? 'Enable' : 'Disable'}
        </Button>
      )}
      <ArchiveMenu kind={ARCHIVE_KIND} subject={endpoint} />
      {dialog === 'edit' && <EditDialog {...{ endpoint, onClose }} />}
      {dialog === 'switch' && <SwitchDialog {...{ endpoint, onClose }} />}
    </>
  );
}
