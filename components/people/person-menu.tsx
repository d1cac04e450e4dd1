import {
  Ellipsis,
  KeyRound,
  Link2,
  Link2Off,
  Pencil,
  Unplug,
  UserCheck,
  UserX,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { Button } from '@/components/ui/button';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import { ALLOWED, refused } from '@/domain/access/abilities';
import type { Permission, User } from '@/domain/access/replies';
import type { PersonTask, Task } from './task-dialog';

function unless(condition: boolean, reason: string): Permission {
  return condition ? refused(reason) : ALLOWED;
}

export function PersonMenu({
  user,
  onTask,
}: {
  user: User;
  onTask: (task: Task) => void;
}): ReactNode {
  const { id, signIn } = useMe();
  const start = (kind: PersonTask) => (): void => onTask({ kind, user });
  const ownPassword = unless(id === user.id, 'Change your own under Account.');
  const ownAccess = unless(id === user.id, 'Another admin has to do this.');
  const byGroups = user.sso && signIn.rolesFromGroups;
  const label = `Actions for ${user.email}`;

  return (
    <Menu trigger={<Button size="sm" variant="ghost" icon={Ellipsis} aria-label={label} />}>
      <MenuItem
        icon={Pencil}
        permission={unless(byGroups, `These come from ${signIn.provider}.`)}
        onSelect={start('edit')}
      >
        Edit name, email and roles
      </MenuItem>
      {signIn.passwords && !user.sso && (
        <>
          <MenuItem
            icon={Link2}
            permission={user.disabled ? refused('Enable them first.') : ownPassword}
            onSelect={start('link')}
          >
            {user.hasPassword ? 'Reset password with a link' : 'Make a new link'}
          </MenuItem>
          <MenuItem icon={KeyRound} permission={ownPassword} onSelect={start('password')}>
            Set a new password
          </MenuItem>
        </>
      )}
      {user.invite && (
        <MenuItem icon={Link2Off} onSelect={start('withdraw')}>
          Withdraw the link
        </MenuItem>
      )}
      {user.sso && (
        <MenuItem icon={Unplug} permission={ownAccess} onSelect={start('unlink')}>
          Unlink from single sign-on
        </MenuItem>
      )}
      <MenuSeparator />
      <MenuItem
        icon={user.disabled ? UserCheck : UserX}
        danger={!user.disabled}
        permission={ownAccess}
        onSelect={start('switch')}
      >
        {user.disabled ? 'Enable' : 'Disable'}
      </MenuItem>
    </Menu>
  );
}
