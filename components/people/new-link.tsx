import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useLeaveWarning } from '@/components/forms/use-leave-warning';
import { Button } from '@/components/ui/button';
import { Card, Section } from '@/components/ui/section';
import { Snippet } from '@/components/ui/snippet';
import { INVITE_DAYS } from '@/domain/access/invite';
import type { IssuedInvite, User } from '@/domain/access/replies';

export interface Link extends IssuedInvite {
  name: string;
}

export async function issueLink({ id, name }: User): Promise<Link> {
  return { name, ...(await api.post<IssuedInvite>(`/users/${id}/invite`)) };
}

/** The person's row may be far down a long list. */
function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'center' });
}

/** In the page, not in a dialog, where a stray click or Escape would lose it. */
export function NewLink({ link, onDone }: { link: Link; onDone: () => void }): ReactNode {
  useLeaveWarning(true, `The link for ${link.name} cannot be shown again.`);
  return (
    <Card className="border-accent/50">
      <Section
        title={<span className="wrap-anywhere">Link for {link.name}</span>}
        actions={<Button onClick={onDone}>I have copied it</Button>}
      >
        <p ref={bringIntoView} key={link.url} role="status" className="text-ink-muted">
          Copy it now and send it to them alone: whoever opens it chooses their password. It works
          once, within {INVITE_DAYS} days, and cannot be shown again.
        </p>
        <Snippet text={link.url} label="Copy link" />
      </Section>
    </Card>
  );
}
