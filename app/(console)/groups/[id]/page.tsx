import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { GroupPage } from '@/components/group/group-page';

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Group ${(await params).id}` };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  const { id } = await params;
  return <GroupPage key={id} id={id} />;
}
