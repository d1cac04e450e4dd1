'use client';

import { KeyRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useWholeList } from '@/components/api/use-whole-list';
import { useLeaveWarning } from '@/components/forms/use-leave-warning';
import { ListScreen } from '@/components/settings/list-screen';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { EmptyState } from '@/components/ui/states';
import { ActionsTh, Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { CreatedToken, Token } from '@/domain/access/replies';
import { describeToken } from '@/domain/access/token-words';
import { NewToken } from './new-token';
import { RevokeDialog } from './revoke-dialog';
import { TokenForm } from './token-form';

function TokenRow({ token, all }: { token: Token; all: Token[] }): ReactNode {
  const [revoking, setRevoking] = useState(false);
  const who = token.user.id === useMe().id ? 'you' : token.user.name;
  const dependsOnPerson = token.scopes?.includes('replay') ?? true;
  return (
    <Tr>
      <Td className="wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 font-medium">
          {token.name}
          {token.expired && <Badge tone="warning">Expired</Badge>}
          {dependsOnPerson && token.user.disabled && <Badge tone="warning">Person disabled</Badge>}
        </div>
        <div className="font-mono text-xs text-ink-faint">{token.hint}…</div>
      </Td>
      <Td className="wrap-anywhere">
        {describeToken(token, who)}
        <div className="text-xs text-ink-faint">
          {token.kind === 'personal' ? 'Personal' : `Service, made by ${who}`}
        </div>
      </Td>
      <Td className="text-ink-muted max-sm:hidden">
        {token.lastUsedAt ? <Time at={token.lastUsedAt} /> : 'Never'}
      </Td>
      <Td className="text-ink-muted max-sm:hidden">
        {token.expiresAt ? <Time at={token.expiresAt} /> : 'Never'}
      </Td>
      <Td numeric className="w-0 pl-0">
        <Button size="sm" aria-label={`Revoke ${token.name}`} onClick={() => setRevoking(true)}>
          Revoke
        </Button>
        {revoking && <RevokeDialog token={token} all={all} onClose={() => setRevoking(false)} />}
      </Td>
    </Tr>
  );
}

export function TokensScreen(): ReactNode {
  const [made, setMade] = useState<CreatedToken | null>(null);
  useLeaveWarning(made !== null, 'The new token cannot be shown again.');
  return (
    <ListScreen
      title="Tokens"
      description={
        <>
          Applications and scripts send a token with each call to the API. The{' '}
          <Link href="/reference" className="link">
            API reference
          </Link>{' '}
          lists what they can call.
        </>
      }
      addLabel="Make a token"
      query={useWholeList<Token>(['tokens'], '/tokens')}
      keyOf={({ id }) => id}
      before={made && <NewToken token={made} onDone={() => setMade(null)} />}
      empty={
        <EmptyState icon={KeyRound} title="No tokens yet">
          Make one to report failures from an application, or to call the API from a script.
        </EmptyState>
      }
      list={(tokens) => (
        <Table
          label="Tokens"
          head={
            <>
              <Th>Token</Th>
              <Th>What it can do</Th>
              <Th className="max-sm:hidden">Last used</Th>
              <Th className="max-sm:hidden">Expires</Th>
              <ActionsTh />
            </>
          }
        >
          {tokens.map((token) => (
            <TokenRow key={token.id} token={token} all={tokens} />
          ))}
        </Table>
      )}
      form={(_, close) => (
        <TokenForm
          onMade={(token) => {
            setMade(token);
            close();
          }}
        />
      )}
    />
  );
}
