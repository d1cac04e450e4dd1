'use client';

import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { can } from '@/domain/access';
import type { User } from '@/domain/user';
import { FormError, onSubmitFields } from './form';
import { GivenPasswordField } from './given-password-field';
import { RolesEditor, USUAL_GRANT } from './roles-editor';
import { useSavePerson } from './use-people';

interface FormProps {
  user: User;
  onDone: () => void;
}

/** Adds a person when it is given none. */
export function PersonForm({ user, onDone }: { user?: User; onDone: () => void }): ReactNode {
  const me = useMe();
  const [roles, setRoles] = useState(user?.roles ?? [USUAL_GRANT]);
  const save = useSavePerson(user?.id, ({ name }) => `${user ? 'Saved' : 'Added'} ${name}`, onDone);
  const { error } = save;

  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={onSubmitFields((field) => {
        const account = user ? {} : { email: field('email'), password: field('password') };
        save.mutate({ name: field('name'), roles, ...account });
      })}
    >
      <Field label="Name" name="name" error={error}>
        <Input defaultValue={user?.name} autoComplete="off" required />
      </Field>
      {!user && (
        <>
          <Field label="Email" name="email" error={error}>
            <Input type="email" autoComplete="off" required />
          </Field>
          <GivenPasswordField error={error} />
        </>
      )}
      <RolesEditor roles={roles} onChange={setRoles} />
      {user?.id === me.id && !can({ roles }, 'configure', null) && (
        <Callout tone="warning">You will no longer be able to manage people, or undo this.</Callout>
      )}
      <FormError error={error} shown={['name', 'email', 'password']} />
      <DialogFooter>
        <Button type="submit" variant="primary" busy={save.isPending}>
          {user ? 'Save' : 'Add person'}
        </Button>
      </DialogFooter>
    </form>
  );
}

export function SetPasswordForm({ user, onDone }: FormProps): ReactNode {
  const save = useSavePerson(user.id, ({ name }) => `Set a new password for ${name}`, onDone);
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={onSubmitFields((field) => save.mutate({ password: field('password') }))}
    >
      <GivenPasswordField error={save.error} />
      <FormError error={save.error} shown={['password']} />
      <DialogFooter>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Set password
        </Button>
      </DialogFooter>
    </form>
  );
}

/** Disables an enabled person, and the other way round. */
export function SwitchPersonForm({ user, onDone }: FormProps): ReactNode {
  const verb = user.disabled ? 'Enable' : 'Disable';
  const save = useSavePerson(user.id, ({ name }) => `${verb}d ${name}`, onDone);
  return (
    <>
      <ErrorCallout error={save.error} />
      <DialogFooter>
        <Button
          variant={user.disabled ? 'primary' : 'danger'}
          busy={save.isPending}
          onClick={() => save.mutate({ disabled: !user.disabled })}
        >
          {verb}
        </Button>
      </DialogFooter>
    </>
  );
}
