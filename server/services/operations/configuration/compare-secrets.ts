import { eq, inArray } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { alertChannels, collectors, destinations, endpointDestinations } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { SECRET_FIELDS } from '@/domain/setup/alert-channel';
import { spendOrRefuse } from '../../audit/allowance';
import { recordAudit } from '../../audit/record';
import type { Context } from '../../platform/context';
import type { Entries, Entry } from './sections';

/*
 * An apply that is rolled back still tells whether a secret in it is the stored one: a dry run says
 * so, and a plan's hash or a later refusal can be made to depend on it. So each leaves a record.
 */

interface Compared {
  /** Such as `destination billing`. */
  name: string;
  team: string | null;
}

function slugsWith(entries: Entry[] | null | undefined, has: (entry: Entry) => unknown): string[] {
  return (entries ?? []).filter(has).map(({ slug }) => slug);
}

async function findCompared(db: Queryable, entries: Entries): Promise<Compared[]> {
  const ofDestinations = slugsWith(entries.destinations, (one) => one.headers ?? one.signing);
  const ofEndpoints = slugsWith(entries.endpoints, (one) => one.secrets);
  const ofCollectors = slugsWith(
    entries.collectors,
    (one) => one.credentials ?? String(one.url).includes('@'),
  );
  const ofChannels = slugsWith(entries.alertChannels, (one) =>
    SECRET_FIELDS.some((name) => one[name]),
  );
  const found = {
    destination: await db
      .select({ slug: destinations.slug, team: destinations.team })
      .from(destinations)
      .where(inArray(destinations.slug, ofDestinations)),
    endpoint: await db
      .selectDistinct({ slug: endpointDestinations.endpoint, team: destinations.team })
      .from(endpointDestinations)
      .innerJoin(destinations, eq(destinations.slug, endpointDestinations.destination))
      .where(inArray(endpointDestinations.endpoint, ofEndpoints)),
    collector: await db
      .select({ slug: collectors.slug, team: collectors.team })
      .from(collectors)
      .where(inArray(collectors.slug, ofCollectors)),
    'alert channel': await db
      .select({ slug: alertChannels.slug, team: alertChannels.team })
      .from(alertChannels)
      .where(inArray(alertChannels.slug, ofChannels)),
  };
  return Object.entries(found).flatMap(([noun, rows]) =>
    rows.map(({ slug, team }): Compared => ({ name: `${noun} ${slug}`, team })),
  );
}

/** Gives what the entries would compare secrets with. It is counted before the outcome is known. */
export async function spendOnComparison(
  ctx: Context,
  actor: Actor,
  entries: Entries,
): Promise<Compared[]> {
  const found = await findCompared(ctx.db, entries);
  const compared = found.filter(({ team }) => can(actor, 'configure', team));
  if (compared.length > 0)
    await ctx.db.transaction((tx) => spendOrRefuse(tx, actor, 'comparisons of secrets'));
  return compared;
}

export async function recordComparison(
  ctx: Context,
  actor: Actor,
  compared: Compared[],
  reason: string | undefined,
): Promise<void> {
  if (compared.length === 0) return;
  await ctx.db.transaction(async (tx) => {
    for (const team of new Set(compared.map((one) => one.team))) {
      const names = compared.filter((one) => one.team === team).map(({ name }) => name);
      const details = { compared: names.sort() };
      await recordAudit(tx, actor, { action: 'secret.compared', team, reason, details });
    }
  });
}
