import {
  Activity,
  Inbox,
  Layers,
  Mails,
  Radar,
  Repeat,
  ScrollText,
  Settings,
  Stamp,
  type LucideIcon,
} from 'lucide-react';
import { canAnywhere } from '@/domain/access/abilities';
import type { Me } from '@/domain/access/replies';

export interface Place {
  path: string;
  /** Where the link goes, when that is more than the path. */
  href?: string;
  label: string;
  icon: LucideIcon;
}

const PLACES: Place[] = [
  { path: '/', label: 'Triage', icon: Radar },
  { path: '/overview', label: 'Overview', icon: Activity },
  { path: '/dead-letters', label: 'Dead letters', icon: Mails },
  { path: '/batches', label: 'Batches', icon: Layers },
  { path: '/rules', label: 'Rules', icon: Repeat },
  { path: '/approvals', label: 'Approvals', icon: Stamp },
  { path: '/events', label: 'Events', icon: Inbox },
  { path: '/audit', label: 'Audit', icon: ScrollText },
  { path: '/settings', label: 'Settings', icon: Settings },
];

export function placesFor(me: Me): Place[] {
  return PLACES.filter(({ path }) => path !== '/audit' || canAnywhere(me, 'audit'));
}
