import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { reachServer } from '@/app/bridge';
import { ApiError, apiUrl, signInHref } from '@/components/api/client';
import { DeadEnd } from '@/components/shell/dead-end';
import { Shell } from '@/components/shell/shell';
import type { Me } from '@/domain/access/replies';
import type { ProblemBody } from '@/domain/common/replies';

export default async function ConsoleLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  const page = (await reachServer()).server.currentPage();
  const reply = await page.read(apiUrl('/me'));
  if (reply.ok) return <Shell me={(await reply.json()) as Me}>{children}</Shell>;
  if (reply.status === 401) redirect(signInHref(page.url));
  return (
    <DeadEnd title="The console could not start" reload>
      {new ApiError((await reply.json()) as ProblemBody).message}
    </DeadEnd>
  );
}
