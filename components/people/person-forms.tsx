'use client';

import { type ReactNode } from 'react';
import { useEdits } from '@/components/api/use-edits';
import { useMe } from '@/components/api/use-me';
import { DialogForm } from '@/components/forms/dialog-form';
import { usePeople, useSavePerson } from '@/components/queries/people';
import { Callout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { can } from '@/domain/access/abilities';
import type { User } from '@/domain/access/replies';
import { changedFrom, expecting } from '@/domain/common/expected';
import { GivenPasswordField } from './given-password-field';
import { describeGrant } from './roles';
import { RolesEditor } from './roles-editor';

interface FormProps {
  user: User;
  onDone: () => void;
}

function describeEmailChange({ invite, hasPassword }: User, isMe: boolean): string {
  if (isMe) return 'You will sign in with the new email. Your other sessions end.';
  if (invite) return 'Their unused link stops working. Make a new one for the new address.';
  return hasPassword
    ? 'They are signed out everywhere, and keep their password and tokens. If the wrong person got in, reset the password and revoke the tokens too.'
    : 'Whoever signs in with the new email gets this account and its roles.';
}

export function EditPersonForm({ user: opened, onDone }: FormProps): ReactNode {
  const me = useMe();
  const user = usePeople().data?.find(({ id }) => id === opened.id) ?? opened;
  const isMe = user.id === me.id;
  const edits = useEdits(
    { name: user.name, email: user.email, roles: user.roles },
    { roles: (grants) => grants.map(describeGrant).join('\n') },
  );
  const { values, set } = edits;
  const save = useSavePerson(user.id, ({ name }) => `Saved ${name}`, onDone);
  const { error } = save;

  return (
    <DialogForm
      submitLabel="Save"
      write={save}
      edits={edits}
      onSubmit={() => save.mutate(expecting(user, changedFrom(user, values)))}
    >
      <Field label="Name" name="name" error={error}>
        <Input
          required
          autoComplete="off"
          value={values.name}
          onChange={({ target }) => set({ name: target.value })}
        />
      </Field>
      <Field
        label="Email"
        name="email"
        error={error}
        help={user.sso && `It comes from ${me.signIn.provider ?? 'single sign-on'}.`}
      >
        <Input
          required
          type="email"
          autoComplete="off"
          disabled={user.sso}
          value={values.email}
          onChange={({ target }) => set({ email: target.value })}
        />
      </Field>
      {values.email.toLowerCase() !== user.email && (
        <Callout tone="warning">{describeEmailChange(user, isMe)}</Callout>
      )}
      <RolesEditor roles={values.roles} onChange={(roles) => set({ roles })} error={error} />
      {isMe && !can(values, 'configure', null) && (
        <Callout tone="warning">You will no longer be able to manage people, or undo this.</Callout>
      )}
    </DialogForm>
  );
}

export function SetPasswordForm({ user, onDone }: FormProps): ReactNode {
  const save = useSavePerson(user.id, ({ name }) => `Set a new password for ${name}`, onDone);
  return (
    <DialogForm
      submitLabel="Set password"
      write={save}
      onSubmit={(field) => save.mutate({ password: field('password') })}
    >
      <GivenPasswordField error={save.error} />
    </DialogForm>
  );
}
