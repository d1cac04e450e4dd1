'use client';

import { KeyRound, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useWholeList } from '@/components/api/use-whole-list';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Link } from '@/components/ui/link';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { EmptyState, Loaded } from '@/components/ui/states';
import { ActionsTh, Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { CreatedToken, Token } from '@/domain/access/replies';
import { describeToken } from '@/domain/access/token-words';
import { NewToken } from './new-token';
import { RevokeDialog } from './revoke-dialog';
import { TokenForm } from './token-form';

function TokenRow({ token, onRevoke }: { token: Token; onRevoke: () => void }): ReactNode {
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
        <Button size="sm" aria-label={`Revoke ${token.name}`} onClick={onRevoke}>
          Revoke
        </Button>
      </Td>
    </Tr>
  );
}

function TokensTable({
  tokens,
  onRevoke,
}: {
  tokens: Token[];
  onRevoke: (token: Token) => void;
}): ReactNode {
  if (tokens.length === 0) {
    return (
      <EmptyState icon={KeyRound} title="No tokens yet">
        Make one to report failures from an application, or to call the API from a script.
      </EmptyState>
    );
  }
  return (
    <Table label="Tokens">
      <thead>
        <tr>
          <Th>Token</Th>
          <Th>What it can do</Th>
          <Th className="max-sm:hidden">Last used</Th>
          <Th className="max-sm:hidden">Expires</Th>
          <ActionsTh />
        </tr>
      </thead>
      <tbody>
        {tokens.map((token) => (
          <TokenRow key={token.id} token={token} onRevoke={() => onRevoke(token)} />
        ))}
      </tbody>
    </Table>
  );
}

export function TokensScreen(): ReactNode {
  const tokens = useWholeList<Token>(['tokens'], '/tokens');
  const [making, setMaking] = useState(false);
  const [made, setMade] = useState<CreatedToken | null>(null);
  const [revoking, setRevoking] = useState<Token | null>(null);

  function show(token: CreatedToken): void {
    setMade(token);
    setMaking(false);
  }

  return (
    <>
      <PageHeader
        title="Tokens"
        actions={
          <Button variant="primary" icon={Plus} onClick={() => setMaking(true)}>
            Make a token
          </Button>
        }
      />
      <PageBody>
        <p className="-mb-3 text-ink-faint">
          Applications and scripts send a token with each call to the API. The{' '}
          <Link href="/reference" className="link">
            API reference
          </Link>{' '}
          lists what they can call.
        </p>
        {made && <NewToken token={made} onDone={() => setMade(null)} />}
        <Card flush>
          <Loaded query={tokens}>
            {(all) => <TokensTable tokens={all} onRevoke={setRevoking} />}
          </Loaded>
        </Card>
      </PageBody>
      <Dialog open={making} onOpenChange={setMaking} title="Make a token">
        <TokenForm onMade={show} />
      </Dialog>
      {revoking && (
        <RevokeDialog token={revoking} all={tokens.data ?? []} onClose={() => setRevoking(null)} />
      )}
    </>
  );
}
