import { isDeepStrictEqual } from 'node:util';
import { eq } from 'drizzle-orm';
import { endpoints } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { requireExpected } from '@/domain/common/expected';
import { withExpected } from '@/domain/common/expected-input';
import { parseInput } from '@/domain/common/input';
import type { Json } from '@/domain/common/json-value';
import { Problem } from '@/domain/common/problem';
import { updateEndpointSchema } from '@/domain/setup/endpoint';
import type { EndpointDetail } from '@/domain/setup/replies';
import { maskAboutAnything } from '../../lifecycle/items/typed-text';
import { readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { chooseTargets, lockEndpoint } from './access';
import { auditEndpoint } from './audit';
import { getEndpoint } from './get';
import { listUsableSecrets, newSecrets, sealSecrets } from './secrets';
import { requireFit, setDestinations } from './settings';

const patchSchema = withExpected(updateEndpointSchema);

const AUDITED = [
  'name',
  'destinations',
  'idFrom',
  'typeFrom',
  'toleranceMs',
  'maxWaiting',
] as const;
type Audited = Record<(typeof AUDITED)[number], Json>;

function listChanges(before: Audited, after: Audited): Record<string, Json> {
  const changed = AUDITED.filter((field) => !isDeepStrictEqual(before[field], after[field]));
  return Object.fromEntries(
    changed.map((field) => [field, { from: before[field], to: after[field] }]),
  );
}

/** Events that are already stored keep the destinations that they had. */
export async function updateEndpoint(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
  { isFromFile = false } = {},
): Promise<EndpointDetail> {
  await ctx.db.transaction(async (tx) => {
    const { row, targets } = await lockEndpoint(tx, actor, slug);
    const { expected, ...change } = parseInput(patchSchema, input);
    const { reason: typed, destinations, secrets, ...settings } = change;
    const reason = await maskAboutAnything(tx, actor, typed);
    const shown = { ...row, destinations: targets.map((target) => target.slug) };
    const comparable = [...AUDITED, 'disabled' as const].map((field) => [field, shown[field]]);
    requireExpected(Object.fromEntries(comparable), expected, change);
    // A file describes the settings that it would have once restored, and may restore it next.
    if (row.archivedAt && settings.disabled === false && !isFromFile) {
      throw new Problem('conflict', `${slug} is archived. Restore it to accept requests again.`);
    }
    requireFit(row.scheme, settings);
    const subject = { slug, targets };
    const before = targets.map((target) => target.slug).sort();
    if (destinations) {
      subject.targets = [...targets, ...(await chooseTargets(tx, actor, destinations, before))];
      await setDestinations(tx, slug, destinations);
    }

    const after = { ...row, ...settings };
    const stored = listUsableSecrets(ctx, row).map(({ value }) => value);
    const replaces = secrets && !isDeepStrictEqual(secrets.toSorted(), stored.sort());
    if (replaces) {
      after.secrets = sealSecrets(ctx, slug, newSecrets(row.scheme, secrets, await readClock(tx)));
    }
    await tx.update(endpoints).set(after).where(eq(endpoints.slug, slug));

    const changes = listChanges(
      { ...row, destinations: before },
      { ...after, destinations: destinations ?? before },
    );
    if (replaces || Object.keys(changes).length > 0) {
      const details = { changes, secretsReplaced: replaces ? ['secrets'] : [] };
      await auditEndpoint(tx, actor, subject, { action: 'endpoint.updated', reason, details });
    }
    if (after.disabled !== row.disabled) {
      const action = after.disabled ? 'endpoint.disabled' : 'endpoint.enabled';
      await auditEndpoint(tx, actor, subject, { action, reason });
    }
  });
  return getEndpoint(ctx, actor, slug);
}
