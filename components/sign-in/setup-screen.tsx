'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { onSubmitFields, type ReadField } from '@/components/forms/form';
import { sendUnlessWrong } from '@/components/forms/send-unless-wrong';
import { checkRepeat, NewPasswordFields } from '@/components/people/password-fields';
import { Button, LinkButton } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { Loaded } from '@/components/ui/states';
import type { SetupStatus } from '@/domain/access/replies';
import { Door } from './door';
import { enterConsole, startSession } from './start-session';
import { useFragment } from './use-fragment';

export function SetupLinkNeeded({ wrong = false }: { wrong?: boolean }): ReactNode {
  return (
    <Door
      title={wrong ? 'This set-up link is not valid' : 'Nixie has no admin yet'}
      description="Open the one-time link that Nixie printed when it started. It is printed at every start until there is an admin."
    >
      <p className="text-ink-muted">
        Or start Nixie with <code className="text-xs text-ink">NIXIE_ADMIN_EMAIL</code> and{' '}
        <code className="text-xs text-ink">NIXIE_ADMIN_PASSWORD</code> set, and sign in with those.
      </p>
    </Door>
  );
}

function SetupForm({ token }: { token: string }): ReactNode {
  const setUp = useMutation({
    mutationFn: async (field: ReadField) => {
      const proof = { email: field('email'), password: field('password') };
      await sendUnlessWrong(
        checkRepeat(field, 'password'),
        { ...proof, name: field('name'), token },
        (body) => api.post('/setup', body),
      );
      // The admin exists either way, and the console sends anyone without a session to sign in.
      await startSession(proof).finally(enterConsole);
    },
  });
  const { error } = setUp;

  return (
    <Door
      title="Make the first admin"
      description="This account sets up destinations and adds everyone else."
    >
      <form noValidate className="flex flex-col gap-4" onSubmit={onSubmitFields(setUp.mutate)}>
        <Field label="Name" name="name" error={error}>
          <Input autoComplete="name" required autoFocus />
        </Field>
        <Field label="Email" name="email" error={error}>
          <Input type="email" autoComplete="username" required />
        </Field>
        <NewPasswordFields label="Password" name="password" error={error} />
        <ErrorCallout error={error} />
        <Button type="submit" variant="primary" size="lg" busy={setUp.isPending || setUp.isSuccess}>
          Make admin and sign in
        </Button>
      </form>
    </Door>
  );
}

export function SetupScreen(): ReactNode {
  const fragment = useFragment();
  const token = new URLSearchParams(fragment ?? '').get('token') ?? '';
  const query = useQuery({
    queryKey: ['setup', token],
    queryFn: () => api.post<SetupStatus>('/setup/read', { token }),
    enabled: fragment !== null,
    staleTime: Infinity,
  });

  if (!query.data) {
    return (
      <Door title="Set up Nixie">
        <Loaded query={query}>{() => null}</Loaded>
      </Door>
    );
  }
  if (query.data.tokenValid) return <SetupForm token={token} />;
  if (query.data.needed) return <SetupLinkNeeded wrong={token !== ''} />;
  return (
    <Door title="Nixie is already set up" description="The set-up link works only once.">
      <LinkButton href="/sign-in" variant="primary" size="lg">
        Sign in
      </LinkButton>
    </Door>
  );
}
