import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { slugInPath } from '@/components/links/destinations';
import { RulePage } from '@/components/rules/rule-page';

interface Props {
  params: Promise<{ slug: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: slugInPath((await params).slug) };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  return <RulePage slug={slugInPath((await params).slug)} />;
}
