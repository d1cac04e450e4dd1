'use client';

import { useRouter } from 'next/navigation';
import { type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useEdits } from '@/components/api/use-edits';
import { useMe } from '@/components/api/use-me';
import { FormSection } from '@/components/destinations/form-parts';
import { LongForm, SaveBar } from '@/components/forms/form-frame';
import { sendUnlessWrong } from '@/components/forms/send-unless-wrong';
import { endpointHref, ENDPOINTS_HREF } from '@/components/links/endpoints';
import { useEndpointWrite } from '@/components/queries/endpoints';
import { Button, LinkButton } from '@/components/ui/button';
import { PageBody, PageHeader } from '@/components/ui/page';
import { permitAdding } from '@/domain/setup/destination';
import type { EndpointDetail } from '@/domain/setup/replies';
import { SenderFields, SettingFields, type Form } from './endpoint-fields';
import { checkSecret, toCreation, toValues } from './form-values';

export function NewEndpoint(): ReactNode {
  const router = useRouter();
  const permission = permitAdding(useMe());
  const { values, set, isEdited } = useEdits(toValues(null));
  const add = useEndpointWrite((creation: object) =>
    sendUnlessWrong(checkSecret(values), creation, (body) =>
      api.post<EndpointDetail>('/endpoints', body),
    ),
  );
  const form: Form = { values, set, error: add.error };
  const submit = (): void =>
    add.mutate(toCreation(values), { onSuccess: ({ slug }) => router.push(endpointHref(slug)) });
  return (
    <>
      <PageHeader title="New endpoint" crumbs={[{ href: ENDPOINTS_HREF, label: 'Endpoints' }]} />
      <PageBody>
        <LongForm label="Endpoint settings" isEdited={isEdited} write={add} onSubmit={submit}>
          <FormSection title="Receiving" description="Who sends here, and how they prove it.">
            <SenderFields form={form} />
          </FormSection>
          <FormSection
            title="Passing on"
            description="Each event is stored once, then delivered to every destination that you choose."
          >
            <SettingFields form={form} />
          </FormSection>
          <SaveBar write={add}>
            <LinkButton href={ENDPOINTS_HREF}>Cancel</LinkButton>
            <Button
              type="submit"
              variant="primary"
              busy={add.isPending || add.isSuccess}
              permission={permission}
            >
              Add endpoint
            </Button>
          </SaveBar>
        </LongForm>
      </PageBody>
    </>
  );
}
