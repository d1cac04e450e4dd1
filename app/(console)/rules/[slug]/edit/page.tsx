import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { slugInPath } from '@/components/links/destinations';
import { EditRulePage } from '@/components/rules/form-pages';

interface Props {
  params: Promise<{ slug: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: slugInPath((await params).slug) };
}

export default async function Page({ params }: Props): Promise<ReactNode> {
  return <EditRulePage slug={slugInPath((await params).slug)} />;
}
