import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ConfirmDialog } from '@/components/forms/confirm-dialog';
import { DialogForm } from '@/components/forms/dialog-form';
import { SecretField } from '@/components/forms/secret-field';
import { useEndpointWrite } from '@/components/queries/endpoints';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Card, Section } from '@/components/ui/section';
import { ActionsTh, Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { refused } from '@/domain/access/abilities';
import { formatNumber } from '@/domain/common/format';
import { SECRET_SAMPLE_EVENTS } from '@/domain/setup/endpoint';
import type { EndpointDetail } from '@/domain/setup/replies';

type Secret = EndpointDetail['secrets'][number];

interface DialogProps {
  endpoint: EndpointDetail;
  onClose: () => void;
}

function AddDialog({ endpoint: { slug, scheme }, onClose }: DialogProps): ReactNode {
  const [secret, setSecret] = useState('');
  const add = useEndpointWrite((body: object) =>
    api.post<EndpointDetail>(`/endpoints/${slug}/secrets`, body),
  );
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title="Add a secret"
      description="The present ones go on working until you remove them."
    >
      <DialogForm
        submitLabel="Add secret"
        write={add}
        onSubmit={() => add.mutate({ secret }, { onSuccess: onClose })}
      >
        <SecretField
          name="secret"
          scheme={scheme}
          value={secret}
          onChange={setSecret}
          error={add.error}
        />
      </DialogForm>
    </Dialog>
  );
}

function RemoveDialog({ endpoint, secret, onClose }: DialogProps & { secret: Secret }): ReactNode {
  const remove = useEndpointWrite(() =>
    api.delete<EndpointDetail>(`/endpoints/${endpoint.slug}/secrets/${secret.id}`),
  );
  return (
    <ConfirmDialog
      verb="Remove secret"
      write={{ ...remove, mutate: () => remove.mutate(undefined, { onSuccess: onClose }) }}
      onClose={onClose}
      title={`Remove secret ${secret.id}`}
      description={
        <>
          Requests that match no other secret will get a 401.{' '}
          {secret.lastUsedAt && (
            <>
              It was last used <Time at={secret.lastUsedAt} />.
            </>
          )}
        </>
      }
    />
  );
}

export function Secrets({ endpoint }: { endpoint: EndpointDetail }): ReactNode {
  const [dialog, setDialog] = useState<'add' | Secret>();
  const { secrets, can, lastEventAt } = endpoint;
  const isLast = can.configure.allowed && secrets.length === 1;
  const mayRemove = isLast ? refused('Add another secret first.') : can.configure;
  const unused = lastEventAt
    ? `Not in the last ${formatNumber(SECRET_SAMPLE_EVENTS)} events`
    : 'Never';
  const onClose = (): void => setDialog(undefined);
  return (
    <Section
      title="Secrets"
      description="To rotate: add the new one, switch the sender, then remove the old one."
      actions={
        <Button size="sm" icon={Plus} permission={can.configure} onClick={() => setDialog('add')}>
          Add a secret
        </Button>
      }
    >
      <Card flush>
        <Table
          label="Secrets"
          head={
            <>
              <Th>Id</Th>
              <Th>Added</Th>
              <Th>Last used</Th>
              <ActionsTh />
            </>
          }
        >
          {secrets.map((secret) => (
            <Tr key={secret.id}>
              <Td className="font-mono text-xs">{secret.id}</Td>
              <Td>
                <Time at={secret.addedAt} />
              </Td>
              <Td>
                {secret.lastUsedAt ? (
                  <Time at={secret.lastUsedAt} />
                ) : (
                  <span className="text-ink-faint">{unused}</span>
                )}
              </Td>
              <Td numeric>
                <Button size="sm" permission={mayRemove} onClick={() => setDialog(secret)}>
                  Remove
                </Button>
              </Td>
            </Tr>
          ))}
        </Table>
      </Card>
      {dialog === 'add' && <AddDialog {...{ endpoint, onClose }} />}
      {typeof dialog === 'object' && <RemoveDialog secret={dialog} {...{ endpoint, onClose }} />}
    </Section>
  );
}
