import { eq } from 'drizzle-orm';
import {
  alertChannels,
  collectors,
  destinations,
  endpoints,
  rules,
  teams,
  traceLinks,
} from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { invalidField } from '@/domain/common/problem';
import type { Section } from '@/domain/setup/configuration';
import { createRule, updateRule, type Saving } from '../../batches/rules/save';
import { createTeam } from '../../identity/teams/create';
import { updateTeam } from '../../identity/teams/update';
import { archiveEndpoint } from '../../ingest/endpoints/archive';
import { createEndpoint } from '../../ingest/endpoints/create';
import { updateEndpoint } from '../../ingest/endpoints/update';
import type { Context } from '../../platform/context';
import { createAlertChannel } from '../alert-channels/create';
import { updateAlertChannel } from '../alert-channels/update';
import { createCollector } from '../collectors/create';
import { pauseCollector, updateCollector } from '../collectors/update';
import { archiveDestination } from '../destinations/archive';
import { createDestination } from '../destinations/create';
import { updateDestination } from '../destinations/update';
import { createTraceLink, updateTraceLink } from '../trace-links/change';

/** As the caller wrote it, for the service that it goes to to parse. */
export type Entry = { slug: string } & Record<string, unknown>;

export type Entries = Partial<Record<Section, Entry[] | null>>;

export interface Step {
  section: Section;
  index: number;
  entry: Entry;
}

/** Each entry comes after those that it may name. */
export function listSteps(entries: Entries): Step[] {
  const of = (section: Section): Step[] =>
    (entries[section] ?? []).map((entry, index) => ({ section, index, entry }));
  const isQueue = ({ entry }: Step): boolean => Boolean(entry.collector);
  return [
    ...of('teams'),
    ...of('destinations').filter((step) => !isQueue(step)),
    ...of('collectors'),
    ...of('destinations').filter(isQueue),
    ...of('endpoints'),
    ...of('rules'),
    ...of('alertChannels'),
    ...of('traceLinks'),
  ];
}

/** Only a rule's needs `saving`. */
type ApplyEntry = (ctx: Context, actor: Actor, entry: Entry, saving: Saving) => Promise<unknown>;

/** Each goes through the service behind its own route, and so has the same checks and records. */
export const APPLY_ENTRY: Record<Section, ApplyEntry> = {
  async teams(ctx, actor, { slug, name }) {
    const [team] = await ctx.db.select().from(teams).where(eq(teams.slug, slug));
    if (!team) return createTeam(ctx, actor, { slug, name });
    // The admin of one team may keep it in a file, though they could not rename it.
    if (team.name !== name) return updateTeam(ctx, actor, slug, { name });
  },

  async destinations(ctx, actor, { keepSecrets, archived, ...entry }) {
    const exists = await ctx.db.$count(destinations, eq(destinations.slug, entry.slug));
    if (!exists) return createDestination(ctx, actor, entry);
    if (archived === false) await archiveDestination(ctx, actor, { ...entry, archived }, {});
    return updateDestination(ctx, actor, entry.slug, { ...entry, keepSecrets });
  },

  async rules(ctx, actor, entry, saving) {
    const exists = await ctx.db.$count(rules, eq(rules.slug, entry.slug));
    if (!exists) return createRule(ctx, actor, entry, saving);
    return updateRule(ctx, actor, entry.slug, entry, saving);
  },

  async endpoints(ctx, actor, { archived, ...entry }) {
    const { slug, scheme, ...settings } = entry;
    const [endpoint] = await ctx.db.select().from(endpoints).where(eq(endpoints.slug, slug));
    if (!endpoint) return createEndpoint(ctx, actor, entry);
    await updateEndpoint(ctx, actor, slug, settings, { isFromFile: true });
    if (archived === false) await archiveEndpoint(ctx, actor, { slug, archived }, {});
    if (scheme !== undefined && scheme !== endpoint.scheme) {
      throw invalidField('scheme', `It is ${endpoint.scheme}, and cannot be changed`);
    }
  },

  async collectors(ctx, actor, { keepSecrets, paused, ...entry }) {
    const exists = await ctx.db.$count(collectors, eq(collectors.slug, entry.slug));
    if (!exists) return createCollector(ctx, actor, { ...entry, paused });
    await updateCollector(ctx, actor, entry.slug, { ...entry, keepSecrets });
    if (typeof paused === 'boolean')
      await pauseCollector(ctx, actor, { slug: entry.slug, paused }, {});
  },

  async alertChannels(ctx, actor, { keepSecrets, ...entry }) {
    const exists = await ctx.db.$count(alertChannels, eq(alertChannels.slug, entry.slug));
    if (!exists) return createAlertChannel(ctx, actor, entry);
    return updateAlertChannel(ctx, actor, entry.slug, { ...entry, keepSecrets });
  },

  async traceLinks(ctx, actor, entry) {
    const exists = await ctx.db.$count(traceLinks, eq(traceLinks.slug, entry.slug));
    if (!exists) return createTraceLink(ctx, actor, entry);
    return updateTraceLink(ctx, actor, entry.slug, entry);
  },
};

/** Archiving comes after every other step, and endpoints first, so that nothing in the file still sends there. */
export function listArchivings(steps: Step[]): Step[] {
  return steps.filter(({ entry }) => entry.archived === true).toReversed();
}

export function archiveEntry(
  ctx: Context,
  actor: Actor,
  { section, entry }: Step,
): Promise<unknown> {
  const archive = section === 'endpoints' ? archiveEndpoint : archiveDestination;
  return archive(ctx, actor, { slug: entry.slug, archived: true }, {});
}
