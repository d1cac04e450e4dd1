'use client';

import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import { DialogForm } from '@/components/forms/dialog-form';
import { type ReadField } from '@/components/forms/form';
import { usePeopleAction } from '@/components/queries/people';
import { Callout } from '@/components/ui/callout';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import type { User } from '@/domain/access/replies';
import { GivenPasswordField } from './given-password-field';
import { issueLink, type Link } from './new-link';
import { NEW_GRANT, RolesEditor } from './roles-editor';

type Way = 'sso' | 'link' | 'password';

const WAY_HELP: Partial<Record<Way, string>> = {
  sso: 'They are linked when they first sign in, if the provider has verified this email.',
  link: 'You get a link to pass on, with which they choose a password.',
};

interface AddPersonProps {
  onLink: (link: Link) => void;
  onDone: () => void;
}

export function AddPersonForm({ onLink, onDone }: AddPersonProps): ReactNode {
  const { passwords, provider, rolesFromGroups } = useMe().signIn;
  const [way, setWay] = useState<Way>(provider && !(rolesFromGroups && passwords) ? 'sso' : 'link');
  const [roles, setRoles] = useState([NEW_GRANT]);
  const byGroups = way === 'sso' && rolesFromGroups;

  const add = usePeopleAction(async (field: ReadField) => {
    const user = await api.post<User>('/users', {
      name: field('name'),
      email: field('email'),
      password: way === 'password' ? field('password') : undefined,
      roles: byGroups ? [] : roles,
    });
    if (way === 'link') onLink(await issueLink(user));
    return `Added ${user.name}`;
  }, onDone);
  const { error } = add;

  return (
    <DialogForm submitLabel="Add person" write={add} onSubmit={add.mutate}>
      <Field label="Name" name="name" error={error}>
        <Input autoComplete="off" required />
      </Field>
      <Field label="Email" name="email" error={error}>
        <Input type="email" autoComplete="off" required />
      </Field>
      <Field label="Signs in by" help={WAY_HELP[way]}>
        <Select value={way} onChange={(event) => setWay(event.target.value as Way)}>
          {provider && <option value="sso">Single sign-on</option>}
          {passwords && <option value="link">A password that they choose</option>}
          {passwords && <option value="password">A password that you set</option>}
        </Select>
      </Field>
      {way === 'password' && <GivenPasswordField error={error} />}
      {byGroups ? (
        <Callout>
          Their groups give their roles. Anyone in such a group can sign in without being added.
        </Callout>
      ) : (
        <RolesEditor roles={roles} onChange={setRoles} error={error} />
      )}
    </DialogForm>
  );
}
