'use client';

import { useMutation } from '@tanstack/react-query';
import { ArrowRight } from 'lucide-react';
import { useSyncExternalStore, type ReactNode } from 'react';
import { onSubmitFields, type ReadField } from '@/components/forms/form';
import { findError, useFormErrors } from '@/components/forms/form-errors';
import { describeGrant, ROLE_SUMMARY } from '@/components/people/roles';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import type { WaysIn } from '@/domain/access/replies';
import type { Role } from '@/domain/access/roles';
import type { SamplePerson } from '@/domain/access/session';
import { Door } from './door';
import { SsoButton } from './sso-button';
import { enterConsole, startSession, type Proof } from './start-session';

/** The order in which the demo is best seen. */
const TOUR: (Role | undefined)[] = ['operator', 'owner', 'auditor', 'admin', 'viewer', undefined];

interface WayInProps {
  /** False until the page's script runs, before which a click would be lost. */
  ready: boolean;
  busy: boolean;
  onProof: (proof: Proof) => void;
}

function PasswordForm({ ready, busy, onProof, focus }: WayInProps & { focus: boolean }): ReactNode {
  const [errors, setErrors] = useFormErrors();

  // An empty field is not sent, since it would count as a wrong guess.
  function submit(field: ReadField): void {
    const empty = ['email', 'password'].filter((name) => field(name) === '');
    setErrors(empty.map((name) => ({ field: name, message: 'Required' })));
    if (empty.length === 0) onProof({ email: field('email'), password: field('password') });
  }

  return (
    <form
      noValidate
      method="post"
      className="flex flex-col gap-4"
      onSubmit={onSubmitFields(submit)}
    >
      <Field label="Email" name="email" error={findError(errors, 'email')}>
        <Input type="email" autoComplete="username" required autoFocus={focus} />
      </Field>
      <Field label="Password" name="password" error={findError(errors, 'password')}>
        <Input type="password" autoComplete="current-password" required />
      </Field>
      <Button
        type="submit"
        variant={focus ? 'primary' : 'secondary'}
        size="lg"
        disabled={!ready}
        busy={busy}
      >
        Sign in
      </Button>
      <p className="text-xs text-ink-faint">Forgotten your password? An admin can reset it.</p>
    </form>
  );
}

function SampleList({ ready, busy, onProof, samples }: WayInProps & SignInProps): ReactNode {
  const place = ({ roles }: SamplePerson): number => TOUR.indexOf(roles[0]?.role);
  return (
    <ul className="divide-y overflow-hidden rounded-lg border">
      {samples
        .toSorted((a, b) => place(a) - place(b))
        .map(({ id, email, name, roles }) => (
          <li key={id}>
            <button
              type="button"
              disabled={!ready || busy}
              onClick={() => onProof({ sample: email })}
              className="group flex w-full items-center gap-3 px-3 py-2.5 text-left -outline-offset-2 hover:bg-hover"
            >
              <span className="min-w-0 flex-1">
                <span className="flex flex-wrap items-center gap-x-2 gap-y-1 font-medium wrap-anywhere">
                  {name}
                  {roles.map(describeGrant).map((label) => (
                    <Badge key={label}>{label}</Badge>
                  ))}
                </span>
                <span className="mt-0.5 block text-xs text-ink-faint">
                  {roles[0] ? ROLE_SUMMARY[roles[0].role] : 'Has no role yet.'}
                </span>
              </span>
              <ArrowRight aria-hidden className="size-3.5 text-ink-faint group-hover:text-accent" />
            </button>
          </li>
        ))}
    </ul>
  );
}

interface SignInProps {
  samples: SamplePerson[];
}

export function SignInScreen({ samples, waysIn }: SignInProps & { waysIn: WaysIn }): ReactNode {
  const ready = useSyncExternalStore(
    () => () => undefined,
    () => true,
    () => false,
  );
  const signIn = useMutation({ mutationFn: startSession, onSuccess: enterConsole });
  const wayIn = { ready, busy: signIn.isPending || signIn.isSuccess, onProof: signIn.mutate };

  if (waysIn.provider !== null) {
    return (
      <Door title="Sign in">
        <SsoButton provider={waysIn.provider} ready={ready} />
        {waysIn.passwords && (
          <>
            <p className="flex items-center gap-3 text-xs text-ink-faint before:flex-1 before:border-t after:flex-1 after:border-t">
              or with a password
            </p>
            <ErrorCallout error={signIn.error} />
            <PasswordForm {...wayIn} focus={false} />
          </>
        )}
      </Door>
    );
  }
  if (samples.length === 0) {
    return (
      <Door title="Sign in">
        <ErrorCallout error={signIn.error} />
        <PasswordForm {...wayIn} focus />
      </Door>
    );
  }
  return (
    <Door
      title="Sign in to the demo"
      description="Choose a sample person. Start as the operator, then come back as the owner to approve."
    >
      <ErrorCallout error={signIn.error} />
      <SampleList {...wayIn} samples={samples} />
      <details>
        <summary className="text-ink-muted hover:text-ink">Use an email and a password</summary>
        <div className="mt-4">
          <PasswordForm {...wayIn} focus={false} />
        </div>
      </details>
    </Door>
  );
}
