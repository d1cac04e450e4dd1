import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { DetailPage } from '@/components/dead-letter/detail-page';

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Dead letter ${(await params).id}` };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  const { id } = await params;
  return <DetailPage key={id} id={id} />;
}
