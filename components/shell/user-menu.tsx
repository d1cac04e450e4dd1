import { Braces, ChevronsUpDown, Keyboard, LogOut, UserRound } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { describeGrant } from '@/components/people/roles';
import { Badge } from '@/components/ui/badge';
import { setZone, useZone } from '@/components/ui/clock';
import { Menu, MenuChoice, MenuItem, MenuSeparator } from '@/components/ui/menu';

function ZoneChoice(): ReactNode {
  const options = [
    { value: 'local', label: `Local time (${Intl.DateTimeFormat().resolvedOptions().timeZone})` },
    { value: 'utc', label: 'UTC' },
  ] as const;
  return <MenuChoice label="Time zone" options={options} value={useZone()} onChange={setZone} />;
}

async function signOut(): Promise<void> {
  await (await import('next-auth/react')).signOut({ callbackUrl: '/sign-in' });
}

export function UserMenu({ onHelp }: { onHelp: () => void }): ReactNode {
  const { name, email, roles } = useMe();
  const router = useRouter();
  const initials = name
    .split(/\s+/)
    .slice(0, 2)
    .map(([letter]) => letter);
  const trigger = (
    <button
      type="button"
      aria-label={`Account: ${name}`}
      className="flex h-9 items-center gap-2 rounded-md px-1.5 text-left hover:bg-hover lg:w-full"
    >
      <span className="flex size-6 shrink-0 items-center justify-center rounded-full border border-line-strong bg-surface text-2xs font-medium uppercase">
        {initials}
      </span>
      <span className="min-w-0 flex-1 truncate font-medium max-lg:hidden">{name}</span>
      <ChevronsUpDown aria-hidden className="size-3.5 text-ink-faint max-lg:hidden" />
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <div className="px-2 py-1.5">
        <p className="truncate text-ink-muted">{email}</p>
        <p className="mt-1.5 flex flex-wrap gap-1">
          {roles.map(describeGrant).map((grant) => (
            <Badge key={grant}>{grant}</Badge>
          ))}
          {roles.length === 0 && <Badge>No roles</Badge>}
        </p>
      </div>
      <MenuSeparator />
      <ZoneChoice />
      <MenuSeparator />
      <MenuItem icon={UserRound} onSelect={() => router.push('/settings/account')}>
        Your account
      </MenuItem>
      <MenuItem icon={Braces} onSelect={() => router.push('/reference')}>
        API reference
      </MenuItem>
      <MenuItem icon={Keyboard} onSelect={onHelp}>
        Keyboard shortcuts
      </MenuItem>
      <MenuItem icon={LogOut} onSelect={() => void signOut()}>
        Sign out
      </MenuItem>
    </Menu>
  );
}
