import { TransactionRollbackError } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { RefusedInTeam, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { warnOfRemoval } from '@/domain/brokers/effect';
import { parseInput } from '@/domain/common/input';
import { invalidField, Problem } from '@/domain/common/problem';
import { applyConfigurationSchema, SECTIONS } from '@/domain/setup/configuration';
import type { AppliedConfiguration, ConfigurationChange, Unlisted } from '@/domain/setup/replies';
import { appendRecords, deferRecords, type DraftRecord } from '../../audit/record';
import { maskAboutAnything } from '../../lifecycle/items/typed-text';
import { findStanding } from '../../lifecycle/rules/standing';
import { finishSweeps } from '../../lifecycle/settings/sweep';
import { signalWork, type Context } from '../../platform/context';
import { sha256 } from '../../platform/hash';
import type { Trial } from '../collectors/trial';
import { findCollector, loadPlanned, sampleChanged } from './collectors';
import { recordComparison, spendOnComparison } from './compare-secrets';
import { describeChange } from './describe';
import { lockAll } from './lock';
import { prepareMatches } from './matches';
import { findUnlisted, spellOutNulls } from './merged';
import { asTyped, completeRuleChange, readRuleTexts } from './rules';
import {
  APPLY_ENTRY,
  archiveEntry,
  listArchivings,
  listSteps,
  type Entries,
  type Step,
} from './sections';

function locate(error: unknown, place: string, slug: string): unknown {
  if (!(error instanceof Problem)) return error;
  const message = `${place} (${slug}): ${error.message}`;
  if (error instanceof RefusedInTeam) return new RefusedInTeam(message, error.team);
  const errors = error.extras.errors?.map(({ field, message }) => ({
    field: `${place}.${field}`,
    message,
  }));
  return new Problem(error.code, message, { errors });
}

async function applyEntries(
  ctx: Context,
  tx: Transaction,
  actor: Actor,
  entries: Entries,
  { ruleTexts, dryRun }: { ruleTexts: string[]; dryRun: boolean },
  records: DraftRecord[],
): Promise<Omit<AppliedConfiguration, 'applied'> & { trials: Trial[] }> {
  await lockAll(tx, entries);
  // The services' own transactions become this very one, since any failure ends it whole.
  const transaction: Transaction['transaction'] = (work) => work(tx);
  const inside = { ...ctx, db: Object.assign(Object.create(tx) as Transaction, { transaction }) };

  const trials: Trial[] = [];

  async function take(
    step: Step,
    work = async (): Promise<unknown> =>
      APPLY_ENTRY[step.section](inside, actor, await spellOutNulls(tx, step), {
        request: Buffer.from(ruleTexts[step.index] ?? ''),
        isUnrecorded: dryRun,
      }),
  ): Promise<ConfigurationChange | null> {
    const { section, index, entry } = step;
    const earlier = records.length;
    const before = section === 'collectors' ? await findCollector(tx, entry.slug) : null;
    const rule = section === 'rules' ? await findStanding(tx, entry.slug) : undefined;
    await work().catch((error: unknown) => {
      throw locate(error, `${section}[${index}]`, entry.slug);
    });
    const own = records.slice(earlier);
    if (own.length === 0) return null;
    const settings = section === 'collectors' ? await findCollector(tx, entry.slug) : null;
    if (settings) trials.push({ settings, before });
    const removal = settings && warnOfRemoval(before, settings);
    const change = describeChange(section, entry.slug, own);
    if (section === 'rules')
      completeRuleChange(actor, change, rule, await findStanding(tx, entry.slug));
    return { ...change, ...(removal && { removal }) };
  }

  const steps = listSteps(entries);
  const changes: ConfigurationChange[] = [];
  for (const step of steps) {
    const change = await take(step);
    if (change) changes.push(change);
  }
  // A collector passes its masks on, and the next apply of the same file would take them off again.
  if (changes.some(({ section }) => section === 'collectors')) {
    for (const step of steps.filter(({ section }) => section === 'destinations')) {
      const [field] = (await take(step))?.fields ?? [];
      if (!field) continue;
      throw invalidField(
        `destinations[${step.index}].${field.name}`,
        `A collector in this file makes it ${JSON.stringify(field.from)}. Give that here, or leave it out`,
      );
    }
  }
  for (const step of listArchivings(steps)) {
    const change = await take(step, () => archiveEntry(inside, actor, step));
    const own = changes.find(
      ({ section, slug }) => section === step.section && slug === step.entry.slug,
    );
    if (own) own.consequences.push(...(change?.consequences ?? []));
    else if (change) changes.push(change);
  }

  changes.sort((a, b) => SECTIONS.indexOf(a.section) - SECTIONS.indexOf(b.section));
  const unchanged = steps.length - changes.length;
  const unlisted: Unlisted[] = [];
  for (const step of steps) unlisted.push(...(await findUnlisted(tx, step)));
  return {
    changes,
    unchanged,
    unlisted,
    trials,
    planHash: sha256(JSON.stringify(changes.map((change) => asTyped(change, entries)))).toString(
      'hex',
    ),
  };
}

/** Makes or changes all that is named, or none of it. A dry run does the same and rolls it back. */
export async function applyConfiguration(
  ctx: Context,
  actor: Actor,
  input: unknown,
  request: Uint8Array,
): Promise<AppliedConfiguration> {
  requireAbilityAnywhere(actor, 'configure');
  const { dryRun, sample, planHash, reason: typed } = parseInput(applyConfigurationSchema, input);
  if (sample && !dryRun) throw invalidField('sample', 'Only a dry run takes a sample');
  const ruleTexts = readRuleTexts(input as Entries, request);
  const compared = await spendOnComparison(ctx, actor, input as Entries);
  // What either the old or the new settings hide.
  const underOld = await maskAboutAnything(ctx.db, actor, typed);
  let result: AppliedConfiguration | undefined;
  let takeSamples: (() => ReturnType<typeof sampleChanged>) | undefined;
  let findMatches = null as Awaited<ReturnType<typeof prepareMatches>>;
  try {
    await ctx.db.transaction(async (tx) => {
      const records = deferRecords(tx);
      const { trials, ...plan } = await applyEntries(
        ctx,
        tx,
        actor,
        input as Entries,
        { ruleTexts, dryRun },
        records,
      );
      result = { applied: !dryRun, ...plan };
      const planned = sample && (await loadPlanned(tx, input as Entries));
      if (planned) takeSamples = () => sampleChanged(ctx, actor, trials, planned);
      if (dryRun) findMatches = await prepareMatches(ctx, tx, actor, trials);
      if (planHash !== undefined && planHash !== result.planHash) {
        throw new Problem(
          'conflict',
          'The settings changed after the preview. Nothing was applied.',
        );
      }
      if (dryRun) tx.rollback();
      const reason = await maskAboutAnything(tx, actor, underOld);
      for (const record of records) record.reason ??= reason ?? null;
      await appendRecords(tx, records);
    });
  } catch (error) {
    await recordComparison(ctx, actor, compared, underOld);
    if (!(error instanceof TransactionRollbackError)) throw error;
  }
  if (!result) throw new Error('A transaction gave no result.');
  for (const { section, slug } of result.changes)
    if (section === 'destinations') await finishSweeps(ctx, slug);
  signalWork(ctx);
  if (findMatches) result.matches = await findMatches();
  return takeSamples ? { ...result, samples: await takeSamples() } : result;
}
