import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EventView } from '@/components/events/event-view';

interface Props {
  params: Promise<{ key: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Event ${(await params).key}` };
}

export default async function EventPage({ params }: Props): Promise<ReactNode> {
  return <EventView eventKey={(await params).key} />;
}
