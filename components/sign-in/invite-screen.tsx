'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, errorMessage } from '@/components/api/client';
import { onSubmitFields, type ReadField } from '@/components/forms/form';
import { sendUnlessWrong } from '@/components/forms/send-unless-wrong';
import { checkRepeat, NewPasswordFields } from '@/components/people/password-fields';
import { Button, LinkButton } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { Loaded } from '@/components/ui/states';
import type { Invitee } from '@/domain/access/replies';
import { Door } from './door';
import { enterConsole, startSession } from './start-session';
import { useFragment } from './use-fragment';

function InviteForm({ token, email, name }: Invitee & { token: string }): ReactNode {
  const accept = useMutation({
    mutationFn: async (field: ReadField) => {
      const password = field('password');
      await sendUnlessWrong(checkRepeat(field, 'password'), { token, password }, (body) =>
        api.post('/invites/accept', body),
      );
      // The password is set either way, and the console sends anyone without a session to sign in.
      await startSession({ email, password }).finally(enterConsole);
    },
  });
  const { error } = accept;

  return (
    <Door title="Choose a password" description={`This link is for ${name}, and works once.`}>
      <form noValidate className="flex flex-col gap-4" onSubmit={onSubmitFields(accept.mutate)}>
        <Field label="Email">
          <Input type="email" autoComplete="username" readOnly value={email} />
        </Field>
        <NewPasswordFields label="Password" name="password" error={error} />
        <ErrorCallout error={error} />
        <Button
          type="submit"
          variant="primary"
          size="lg"
          busy={accept.isPending || accept.isSuccess}
        >
          Save and sign in
        </Button>
      </form>
    </Door>
  );
}

export function InviteScreen(): ReactNode {
  const token = useFragment();
  const query = useQuery({
    queryKey: ['invite', token],
    queryFn: () => api.post<Invitee>('/invites/read', { token }),
    enabled: token !== null,
    staleTime: Infinity,
  });

  if (token && query.data) return <InviteForm key={token} token={token} {...query.data} />;
  if (query.error) {
    return (
      <Door title="This link does not work" description={errorMessage(query.error)}>
        <LinkButton href="/sign-in" size="lg">
          Go to sign-in
        </LinkButton>
      </Door>
    );
  }
  return (
    <Door title="Choose a password">
      <Loaded query={query}>{() => null}</Loaded>
    </Door>
  );
}
