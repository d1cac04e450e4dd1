/* What the palette offers for some text, in sections. The first choice is the one that Enter opens. */
import { Inbox, Layers, Link2, Mail, Repeat, Search, Server, type LucideIcon } from 'lucide-react';
import { STATUS_LOOK } from '@/components/batches/status-badge';
import { ACTION_TEXT } from '@/components/batches/words';
import { batchHref } from '@/components/links/batches';
import { deadLetterHref, deadLettersHref, groupHref } from '@/components/links/dead-letters';
import { destinationHref } from '@/components/links/destinations';
import { eventHref } from '@/components/links/events';
import { ruleHref } from '@/components/links/rules';
import { CATEGORY_LOOK } from '@/components/ui/category-badge';
import { STATE_LOOK } from '@/components/ui/state-badge';
import { formatNumber } from '@/domain/common/format';
import type { DeadLetter, ReceivedEvent } from '@/domain/events/replies';
import type { FoundBatch, FoundGroup, SearchResults } from '@/domain/triage/search';

export interface Choice {
  href: string;
  label: string;
  icon: LucideIcon;
  /** Follows the label, more faintly. */
  detail?: string | null;
  /** Stands at the end of the row. */
  hint?: string;
}

export interface Section {
  heading: string;
  choices: Choice[];
}

const PAGES =
  /^\/(?:$|(?:overview|dead-letters|groups|batches|rules|approvals|events|audit|settings|correct|import|reference)(?:\/|$))/;
const API_RESOURCE = /^\/api\/v1(\/(?:dead-letters|groups|batches|events)\/\d+)(?:\/.*)?$/;

/** The page that a link to this Nixie means. Another Nixie's numbers mean other things. */
export function readOwnLink(text: string, origin: string): Choice[] {
  const link = /(?:^|[\s"'<(])((?:https?:\/)?\/[^\s"<>]*?)[.,')]*(?:$|[\s">])/.exec(text)?.[1];
  if (!link || !URL.canParse(link, origin)) return [];
  const url = new URL(link, origin);
  const isSentence = link.startsWith('/') && /\s/.test(text);
  if (url.origin !== origin || isSentence) return [];
  const page = PAGES.test(url.pathname) && url.pathname + url.search + url.hash;
  const href = API_RESOURCE.exec(url.pathname)?.[1] ?? page;
  return href ? [{ href, label: `Open ${href}`, icon: Link2 }] : [];
}

function ofItem({ id, event, cause, destination, state }: DeadLetter): Choice {
  const hint = `${destination} · ${STATE_LOOK[state].label}`;
  return { href: deadLetterHref(id), label: event.id, detail: cause, hint, icon: Mail };
}

function ofEvent({ key, id, type, endpoint }: ReceivedEvent): Choice {
  return { href: eventHref(key), label: id, detail: type, hint: endpoint, icon: Inbox };
}

function ofGroup({ id, title, category, destination, openCount }: FoundGroup): Choice {
  const hint = `${destination} · ${formatNumber(openCount)} open`;
  return { href: groupHref(id), label: title, hint, icon: CATEGORY_LOOK[category].icon };
}

function ofBatch({ id, action, status, destination, reason }: FoundBatch): Choice {
  return {
    href: batchHref(id),
    label: `Batch ${id}`,
    detail: ACTION_TEXT[action].verb + (reason ? `: ${reason}` : ''),
    hint: `${destination} · ${STATUS_LOOK[status].label}`,
    icon: Layers,
  };
}

function listNumbered({ deadLetter, batch, group }: SearchResults['numbered']): Choice[] {
  return [
    deadLetter && { ...ofItem(deadLetter), label: `Dead letter ${deadLetter.id}` },
    batch && ofBatch(batch),
    group && { ...ofGroup(group), label: `Group ${group.id}`, detail: group.title },
  ].filter((choice) => choice !== null);
}

/** Whole ids come first, then names, then words. Digits alone are more often an order's than Nixie's. */
export function toSections(found: SearchResults, text: string): Section[] {
  const { withEventId, matching, q, numbered } = found;
  const byNumber = { heading: 'By number in Nixie', choices: listNumbered(numbered) };
  const words = text.toLowerCase().split(/\s+/);
  const isTitle =
    !/^\d+$/.test(text) &&
    found.groups.some(({ title }) => words.every((word) => title.toLowerCase().includes(word)));
  const groups = { heading: 'Groups', choices: found.groups.map(ofGroup) };
  const hasItems = withEventId.length + matching.length > 0;
  const inList = q && {
    href: deadLettersHref(q),
    label: 'Search the list of dead letters',
    detail: q,
    icon: Search,
  };
  const isFilter = q === text && text.includes(':');
  const sections = [
    numbered.isSure && byNumber,
    { heading: 'Dead letters with this event id', choices: withEventId.map(ofItem) },
    { heading: 'Received events with this id', choices: found.events.map(ofEvent) },
    {
      heading: 'Destinations',
      choices: found.destinations.map(({ slug, team }) => ({
        href: destinationHref(slug),
        label: slug,
        hint: team,
        icon: Server,
      })),
    },
    {
      heading: 'Rules',
      choices: found.rules.map(({ slug, destination }) => ({
        href: ruleHref(slug),
        label: slug,
        hint: destination,
        icon: Repeat,
      })),
    },
    isTitle && groups,
    inList && isFilter && { heading: 'Filter', choices: [inList] },
    {
      heading: isFilter ? 'Dead letters that match' : 'Dead letters that mention it',
      choices: matching.map(ofItem),
    },
    !numbered.isSure && byNumber,
    !isTitle && groups,
    { heading: 'Batches', choices: found.batches.map(ofBatch) },
    inList && !isFilter && hasItems && { heading: 'All matches', choices: [inList] },
  ];
  return sections.flatMap((section) => section || []);
}
