'use client';

import {
  Ban,
  ChevronDown,
  ChevronUp,
  Download,
  Eraser,
  Eye,
  KeyRound,
  Layers,
  Pencil,
  Send,
  Stamp,
  UserRound,
  Users,
  type LucideIcon,
} from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { auditHref } from '@/components/links/audit';
import { destinationHref } from '@/components/links/destinations';
import { SensitivityBadge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import type { AuditActor, AuditRecord } from '@/domain/audit/replies';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { RecordDetails } from './record-details';

/** By action, or else by its noun. */
const ICONS: Record<string, LucideIcon> = {
  'dead_letter.revealed': Eye,
  'dead_letter.viewed': Eye,
  'dead_letter.downloaded': Download,
  'dead_letter.copied': Download,
  'event.revealed': Eye,
  'event.viewed': Eye,
  'event.downloaded': Download,
  'user.sign_in_failed': Ban,
  audit: Download,
  'dead_letter.erased': Eraser,
  'event.erased': Eraser,
  'batch.approved': Stamp,
  dead_letter: Pencil,
  batch: Layers,
  destination: Send,
  team: Users,
  token: KeyRound,
  access: Ban,
};

function describeRoles({ kind, roles, token }: AuditActor): string {
  if (kind === 'anonymous') return 'Not signed in';
  if (kind !== 'user') return kind === 'system' ? 'Automatic' : 'Service token';
  const held = roles.map(({ role, team }) => (team === null ? role : `${role} in ${team}`));
  return `${held.length > 0 ? `As ${held.join(', ')}` : 'With no role'}${token ? ', by token' : ''}`;
}

function listLinks({
  batchId,
  deadLetterId,
  destination,
  details: { groupId },
}: AuditRecord): [string, string][] {
  const links: [string, string][] = [];
  if (batchId) links.push([`Batch ${batchId}`, `/batches/${batchId}`]);
  if (deadLetterId) links.push([`Dead letter ${deadLetterId}`, `/dead-letters/${deadLetterId}`]);
  if (typeof groupId === 'string') links.push([`Group ${groupId}`, `/groups/${groupId}`]);
  if (destination) links.push([destination, destinationHref(destination)]);
  return links;
}

function ActorName({ actor: { name, email } }: { actor: AuditActor }): ReactNode {
  const shown = (
    <span className="font-medium">
      <ExactText>{name}</ExactText>
    </span>
  );
  if (!email) return shown;
  return (
    <Link href={auditHref({ actor: email })} className="hover:underline">
      {shown}
    </Link>
  );
}

export function RecordRow({ record }: { record: AuditRecord }): ReactNode {
  const { seq, actor, action, reason, sensitivity } = record;
  const [open, setOpen] = useState(false);
  const Icon = ICONS[action] ?? ICONS[action.replace(/\..*/, '')] ?? UserRound;
  return (
    <li className="grid grid-cols-[auto_minmax(0,1fr)_auto_auto] items-start gap-x-3 border-t px-3 py-1 first:border-t-0 has-[[data-row-link]:focus-visible]:bg-selected">
      <Icon aria-hidden className="mt-1.5 size-3.5 text-ink-faint" />
      <div className="flex flex-wrap items-baseline gap-x-4 py-0.5 wrap-anywhere">
        <p className="grow">
          <ActorName actor={actor} /> <ExactText>{describeAuditRecord(record)}</ExactText>
        </p>
        <p className="flex flex-wrap items-center gap-x-3 text-xs/6 text-ink-faint max-lg:w-full">
          {describeRoles(actor)}
          {listLinks(record).map(([label, href]) => (
            <Link key={href} href={href} className="link">
              {label}
            </Link>
          ))}
          {sensitivity && sensitivity !== 'standard' && (
            <SensitivityBadge sensitivity={sensitivity} />
          )}
        </p>
        {reason && (
          <blockquote className="mb-1 w-full border-l-2 border-line-strong pl-2 whitespace-pre-wrap text-ink-muted">
            <ExactText>{reason}</ExactText>
          </blockquote>
        )}
      </div>
      <Time at={record.at} className="min-w-14 text-right text-xs/7 text-ink-faint" />
      <Button
        data-row-link
        size="sm"
        variant="ghost"
        icon={open ? ChevronUp : ChevronDown}
        aria-label={`Details of record ${seq}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      />
      {open && <RecordDetails record={record} />}
    </li>
  );
}
