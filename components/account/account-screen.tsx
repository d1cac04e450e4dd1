'use client';

import { useMutation } from '@tanstack/react-query';
import { useRef, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { onSubmitFields, type ReadField } from '@/components/forms/form';
import { sendUnlessWrong } from '@/components/forms/send-unless-wrong';
import { checkRepeat, NewPasswordFields } from '@/components/people/password-fields';
import { describeGrant, ROLE_SUMMARY } from '@/components/people/roles';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card, Section } from '@/components/ui/section';
import { toast } from '@/components/ui/toast';
import { SSO_TOKEN_DAYS } from '@/domain/access/sso';

function PasswordForm({ email }: { email: string }): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const change = useMutation({
    mutationFn: (field: ReadField) =>
      sendUnlessWrong(
        checkRepeat(field, 'newPassword'),
        { currentPassword: field('currentPassword'), newPassword: field('newPassword') },
        (body) => api.post('/me/password', body),
      ),
    onSuccess: () => {
      form.current?.reset();
      toast.success('Your password is changed');
    },
  });
  const { error } = change;

  return (
    <form
      noValidate
      ref={form}
      className="flex max-w-sm flex-col gap-4"
      onSubmit={onSubmitFields(change.mutate)}
    >
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <Field label="Current password" name="currentPassword" error={error}>
        <Input type="password" autoComplete="current-password" required />
      </Field>
      <NewPasswordFields label="New password" name="newPassword" error={error} />
      <ErrorCallout error={error} />
      <Button type="submit" variant="primary" className="self-start" busy={change.isPending}>
        Change password
      </Button>
    </form>
  );
}

export function AccountScreen(): ReactNode {
  const { name, email, roles, sso, signIn } = useMe();
  const source =
    sso && signIn.rolesFromGroups
      ? `Your name and roles come from ${signIn.provider}, each time you sign in.`
      : 'An admin for all teams can change your name, email and roles.';
  return (
    <>
      <PageHeader title="Account" />
      <PageBody width="narrow">
        <Section title="You" description={source}>
          <Card>
            <DescriptionList>
              <Description term="Name">{name}</Description>
              <Description term="Email">{email}</Description>
              <Description term="Roles">
                {roles.length === 0 && 'None yet. Ask an admin for one.'}
                <ul className="flex flex-col gap-1.5">
                  {roles.map((grant) => (
                    <li key={describeGrant(grant)}>
                      {describeGrant(grant)}
                      <p className="text-xs text-ink-faint">{ROLE_SUMMARY[grant.role]}</p>
                    </li>
                  ))}
                </ul>
              </Description>
            </DescriptionList>
          </Card>
        </Section>
        {sso ? (
          <Section title="Signing in">
            <Card>
              You sign in with {signIn.provider ?? 'single sign-on'}, and have no password here.
              Your personal tokens pause when you have not signed in for {SSO_TOKEN_DAYS} days.
            </Card>
          </Section>
        ) : (
          <Section
            title="Password"
            description="Changing it signs you out everywhere else. Your tokens go on working."
          >
            <Card>
              <PasswordForm email={email} />
            </Card>
          </Section>
        )}
      </PageBody>
    </>
  );
}
