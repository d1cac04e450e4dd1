'use client';

import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { confirmCommand } from '@/components/destinations/confirm-command';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card, Section } from '@/components/ui/section';
import { quote, Snippet } from '@/components/ui/snippet';
import type { CreatedToken } from '@/domain/access/replies';

function exampleFor({ token, kind, destination }: CreatedToken, url: string): string {
  const authorization = `-H ${quote(`Authorization: Bearer ${token}`)}`;
  if (kind === 'personal') {
    return `curl ${quote(`${url}/api/v1/dead-letters?q=state:open`)} \\\n  ${authorization}`;
  }
  const report = {
    destination: destination ?? 'sample',
    event: { source: 'sample', id: 'evt_1', body: { hello: 'world' } },
    failure: { status: 503, message: 'A sample failure' },
  };
  return [
    `curl ${quote(`${url}/api/v1/dead-letters`)}`,
    authorization,
    `-H 'Content-Type: application/json'`,
    `-d ${quote(JSON.stringify(report))}`,
  ].join(' \\\n  ');
}

function assistantSettings(url: string, token: string): string {
  const nixie = { type: 'http', url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } };
  return JSON.stringify({ mcpServers: { nixie } }, null, 2);
}

function replayCommand({ token, destination }: CreatedToken, url: string): string {
  return [
    `NIXIE_URL=${quote(url)} NIXIE_TOKEN=${token}`,
    `nixie replay destination:${destination} --reason 'A fix is deployed' --allow-empty --dry-run`,
  ].join(' \\\n  ');
}

/** In the page, not in a dialog, where a stray click or Escape would lose it for good. */
export function NewToken({
  token,
  onDone,
}: {
  token: CreatedToken;
  onDone: () => void;
}): ReactNode {
  const { url } = useMe().instance;
  return (
    <Card className="border-accent/50">
      <Section
        title={<span className="wrap-anywhere">New token: {token.name}</span>}
        actions={<Button onClick={onDone}>I have copied it</Button>}
      >
        <div role="status">
          <Callout tone="warning">
            Copy it now. Nixie keeps only a hash, so it cannot be shown again.
          </Callout>
        </div>
        <Snippet text={token.token} label="Copy token" />
        {token.destination && token.scopes?.includes('confirm') && (
          <>
            <p className="mt-1 text-ink-muted">
              Confirm an event, by the <code>webhook-id</code> header that it came with:
            </p>
            <Snippet
              text={confirmCommand(url, token.destination, token.token)}
              label="Copy the command that confirms"
            />
          </>
        )}
        {token.scopes?.includes('metrics') && (
          <>
            <p className="mt-1 text-ink-muted">Read the metrics:</p>
            <Snippet
              text={`curl ${quote(`${url}/metrics`)} \\\n  -H ${quote(`Authorization: Bearer ${token.token}`)}`}
              label="Copy the command that reads metrics"
            />
          </>
        )}
        {(token.kind === 'personal' || token.scopes?.includes('report')) && (
          <>
            <p className="mt-1 text-ink-muted">
              {token.kind === 'personal' ? 'List open dead letters:' : 'Report a sample failure:'}
            </p>
            <Snippet text={exampleFor(token, url)} label="Copy command" />
          </>
        )}
        {token.scopes?.includes('replay') && (
          <>
            <p className="mt-1 text-ink-muted">
              Preview a replay. To run it, put <code>--yes</code> in place of <code>--dry-run</code>
              :
            </p>
            <Snippet text={replayCommand(token, url)} label="Copy the command that replays" />
          </>
        )}
        {(token.access === 'read' || token.access === 'draft') && (
          <>
            <p className="mt-1 text-ink-muted">
              Connect an assistant, by the Model Context Protocol:
            </p>
            <Snippet
              text={assistantSettings(url, token.token)}
              label="Copy the assistant’s settings"
            />
          </>
        )}
      </Section>
    </Card>
  );
}
