'use client';

import { Lock } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { fieldErrorsOf } from '@/components/api/field-errors';
import { useEdits } from '@/components/api/use-edits';
import { useMe } from '@/components/api/use-me';
import { useSettingsWrite } from '@/components/api/use-settings-write';
import { findError, useFormErrors } from '@/components/forms/form-errors';
import { blankFor, LongForm, SaveBar } from '@/components/forms/form-frame';
import { permitSaving } from '@/components/forms/save-error';
import { sendUnlessWrong } from '@/components/forms/send-unless-wrong';
import { destinationHref, DESTINATIONS_HREF } from '@/components/links/destinations';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Input } from '@/components/ui/input';
import { toast } from '@/components/ui/toast';
import type { Permission } from '@/domain/access/replies';
import { expecting } from '@/domain/common/expected';
import type { DestinationDetail } from '@/domain/setup/destination-replies';
import { AddressSection } from './address-section';
import { CompletionSection } from './completion-section';
import { listConsequences } from './consequences';
import { ContractSection } from './contract-section';
import { CredentialsSection } from './credentials-section';
import type { Form } from './form-parts';
import { checkForm, toChanges, toCreateRequest, toUpdateRequest } from './form-request';
import { BLANK_FORM, toFormValues, type FormValues } from './form-values';
import { FormatSection } from './format-section';
import { ImpactSection } from './impact-section';
import { OwnershipSection } from './ownership-section';
import { PaceSection, RetrySection } from './pace-section';
import { ReceiverSection, RepliesSection } from './receiver-section';
import { SensitivitySection } from './sensitivity-section';
import { DESTINATION_WORDING } from './summaries';

interface Props {
  stored: DestinationDetail | null;
  permission: Permission;
  /** Told whether the form holds anything unsaved. */
  onEdited?: (edited: boolean) => void;
  onSaved?: () => void;
}

export function DestinationForm({ stored, permission, onEdited, onSaved }: Props): ReactNode {
  const me = useMe();
  const router = useRouter();
  const [errors, setErrors] = useFormErrors();
  const edits = useEdits(
    stored ? toFormValues(stored) : blankFor(me, BLANK_FORM),
    DESTINATION_WORDING,
  );
  const { values } = edits;
  const maySave = permitSaving(edits, permission);
  const changes = stored && toChanges(values, stored);
  const edited = changes === null || Object.keys(changes).length > 0;
  const consequences = stored ? listConsequences(values, stored) : [];

  const save = useSettingsWrite('destinations', (typed: FormValues) =>
    sendUnlessWrong(
      checkForm(typed, stored),
      stored ? expecting(stored, toUpdateRequest(typed, stored)) : toCreateRequest(typed),
      (body) =>
        stored
          ? api.patch<DestinationDetail>(`/destinations/${stored.slug}`, body)
          : api.post<DestinationDetail>('/destinations', body),
    ),
  );

  useEffect(() => onEdited?.(edited), [onEdited, edited]);

  function revert(): void {
    edits.clear();
    setErrors([]);
    save.reset();
  }

  function submit(): void {
    if (!edited || !maySave.allowed || save.isPending) return;
    setErrors([]);
    save.mutate(values, {
      onError: (error) => setErrors(fieldErrorsOf(error)),
      onSuccess: ({ slug, name }) => {
        toast.success(`${stored ? 'Saved' : 'Added'} ${name}`);
        if (!stored) return router.push(destinationHref(slug));
        revert();
        onSaved?.();
      },
    });
  }

  const form: Form = {
    values,
    stored,
    // Consent to move the secrets is given for one address only.
    set: (more) => edits.set({ ...('url' in more && { keepSecrets: false }), ...more }),
    errorAt: (name) => findError(errors, name),
  };

  return (
    <LongForm
      label="Destination settings"
      isEdited={stored ? edited : edits.isEdited}
      write={save}
      onSubmit={submit}
    >
      {!permission.allowed && (
        <Callout icon={Lock} className="mb-6">
          You cannot change these settings. {permission.reason}
        </Callout>
      )}
      <fieldset disabled={!permission.allowed} className="min-w-0">
        <AddressSection form={form} />
        <ReceiverSection form={form} />
        <SensitivitySection form={form} />
        {values.kind === 'http' && <CredentialsSection form={form} />}
        <PaceSection form={form} />
        <RetrySection form={form} />
        <CompletionSection form={form} />
        {values.kind === 'http' && <RepliesSection form={form} />}
        <FormatSection form={form} />
        <ContractSection form={form} />
        <OwnershipSection form={form} />
        <ImpactSection form={form} />
      </fieldset>
      {edited && (
        <SaveBar edits={edits} consequences={consequences} write={save}>
          {stored ? (
            <>
              <Input
                aria-label="Reason for the change"
                placeholder="Reason, for the audit trail (optional)"
                className="flex-1 basis-56"
                value={values.reason}
                onChange={(event) => form.set({ reason: event.target.value })}
              />
              <Button onClick={revert}>Undo edits</Button>
            </>
          ) : (
            <LinkButton href={DESTINATIONS_HREF}>Cancel</LinkButton>
          )}
          <Button type="submit" variant="primary" busy={save.isPending} permission={maySave}>
            {stored ? 'Save changes' : 'Add destination'}
          </Button>
        </SaveBar>
      )}
    </LongForm>
  );
}
