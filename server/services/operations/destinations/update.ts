import type { CollectorRow } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { requireExpected } from '@/domain/common/expected';
import { withExpected } from '@/domain/common/expected-input';
import { Problem } from '@/domain/common/problem';
import { parseSettings } from '@/domain/common/settings-input';
import { updateDestinationSchema, type DestinationChange } from '@/domain/setup/destination-input';
import type { DestinationDetail } from '@/domain/setup/destination-replies';
import { readContracts } from '../../destinations/contracts/stored';
import { getDestination } from '../../destinations/get';
import { checkAlone, layOver, requireRuleTeams, requireTeam } from '../../destinations/lay-over';
import { lockDestination, transactionFor, type Locked } from '../../destinations/lock';
import { readBodyFormat } from '../../destinations/payloads/format';
import { lockCollector } from '../../destinations/queue';
import { parseSlug } from '../../destinations/slug';
import { settingsOf } from '../../destinations/view';
import { finishSweeps } from '../../lifecycle/settings/sweep';
import { writeDestination } from '../../lifecycle/settings/write-destination';
import { signalWork, type Context } from '../../platform/context';

const patchSchema = withExpected(updateDestinationSchema);

/** `collector` is from `lockCollector`. */
export async function changeDestination(
  ctx: Context,
  locked: Locked,
  actor: Actor,
  change: DestinationChange,
  collector: CollectorRow | null,
): Promise<void> {
  const { tx, destination: before } = locked;
  requireAbility(actor, 'configure', before.team);
  const after = layOver(ctx, before, change, collector);
  if (before.archivedAt !== null && before.url === null && after.url !== null) {
    throw new Problem(
      'conflict',
      `${before.slug} is archived. Restore it before giving it an address.`,
    );
  }
  requireAbility(actor, 'configure', after.team);
  await requireTeam(tx, after.team);
  await requireRuleTeams(tx, actor, before, after);
  await writeDestination(ctx, locked, actor, after, change.reason);
}

export async function updateDestination(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<DestinationDetail> {
  requireAbilityAnywhere(actor, 'configure');
  const { expected, ...change } = await parseSettings(patchSchema, input, (sound) =>
    checkAlone(ctx, sound),
  );
  await transactionFor(ctx, [slug], async (tx) => {
    const collector = await lockCollector(tx, actor, parseSlug(slug), change);
    const locked = await lockDestination(tx, slug);
    const { destination: row } = locked;
    requireAbility(actor, 'configure', row.team);
    if (expected) {
      const stored = { ...settingsOf(row), ...readContracts(row), bodyFormat: readBodyFormat(row) };
      requireExpected(stored, expected, change);
    }
    await changeDestination(ctx, locked, actor, change, collector);
  });
  await finishSweeps(ctx, slug);
  signalWork(ctx);
  return getDestination(ctx, actor, slug);
}
