import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { EventList } from '@/components/events/event-list';

export const metadata: Metadata = { title: 'Events' };

export default function EventsPage(): ReactNode {
  return <EventList />;
}
