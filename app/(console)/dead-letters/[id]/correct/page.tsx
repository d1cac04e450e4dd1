import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CorrectPage } from '@/components/correct/correct-page';

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Correct dead letter ${(await params).id}` };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  const { id } = await params;
  return <CorrectPage key={id} id={id} />;
}
