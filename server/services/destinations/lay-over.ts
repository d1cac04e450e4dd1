import { eq } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { teams, type CollectorRow, type DestinationRow } from '@/db/schema';
import { requireAbility, type Actor } from '@/domain/access/abilities';
import { checkAll } from '@/domain/common/mistakes';
import { invalidField, invalidFields } from '@/domain/common/problem';
import { refuseUrl } from '@/domain/destinations/address';
import type { DestinationSecrets } from '@/domain/destinations/delivery-policy';
import { isSameOrigin } from '@/domain/setup/destination';
import { MAX_SECRET_HEADERS, type DestinationChange } from '@/domain/setup/destination-input';
import type { Context } from '../platform/context';
import { requireAllAgain, unlessUnopened } from '../platform/secrets';
import { changeContracts } from './contracts/stored';
import { toFormatColumns } from './payloads/format';
import { layAddress } from './queue';
import { NO_SECRETS, openSecrets, sealSecrets } from './secrets';

export async function requireTeam(tx: Transaction, slug: string, field = 'team'): Promise<void> {
  const [team] = await tx.select({ slug: teams.slug }).from(teams).where(eq(teams.slug, slug));
  if (!team) throw invalidField(field, `There is no team ${slug}`);
}

/** A rule hands payloads to a team, so naming a new one takes an admin of that team too. */
export async function requireRuleTeams(
  tx: Transaction,
  actor: Actor,
  before: DestinationRow,
  after: DestinationRow,
): Promise<void> {
  for (const [index, { team }] of after.ownerRules.entries()) {
    if (before.ownerRules.some((rule) => rule.team === team)) continue;
    requireAbility(actor, 'configure', team);
    await requireTeam(tx, team, `ownerRules[${index}].team`);
  }
}

/** Merges by name, where null removes. */
export function mergeByName<Value>(
  stored: Record<string, Value>,
  given: Record<string, Value | null | undefined> = {},
): Record<string, Value> {
  const entries = Object.entries({ ...stored, ...given });
  return Object.fromEntries(entries.filter((entry): entry is [string, Value] => entry[1] != null));
}

/** The stored secrets that a change neither replaces nor removes. */
function listInherited(
  row: DestinationRow,
  { headers = {}, signing }: DestinationChange,
): string[] {
  const inherited = row.headerNames.filter((name) => !Object.hasOwn(headers, name));
  if (row.signingScheme !== null && signing === undefined) inherited.push('the signing secret');
  return inherited;
}

/** One slip in an address must not hand the destination's credentials to a stranger. */
function refuseInheritedSecrets(row: DestinationRow, change: DestinationChange): void {
  const { url, keepSecrets } = change;
  if (keepSecrets || url === undefined || row.url === null || !URL.canParse(url)) return;
  if (isSameOrigin(url, row.url)) return;
  const inherited = listInherited(row, change);
  if (inherited.length === 0) return;
  throw invalidField(
    'keepSecrets',
    `The new address is on another origin. Give or remove ${inherited.join(', ')}, or set keepSecrets to true`,
  );
}

function mergeSecrets(
  ctx: Context,
  row: DestinationRow,
  change: DestinationChange,
): DestinationSecrets {
  const { headers, signing } = change;
  const opened = unlessUnopened(() => openSecrets(ctx, row));
  if (opened === null) requireAllAgain('headers', listInherited(row, change));
  const stored = opened ?? NO_SECRETS;
  const merged = mergeByName(stored.headers, headers);
  if (Object.keys(merged).length > MAX_SECRET_HEADERS) {
    throw invalidField('headers', `A destination has at most ${MAX_SECRET_HEADERS} headers`);
  }
  return { headers: merged, signing: signing === undefined ? stored.signing : signing };
}

function refuseHttpAddresses(
  ctx: Context,
  { completion, probeUrl }: Pick<DestinationChange, 'completion' | 'probeUrl'>,
  change: DestinationChange,
): void {
  const errors = (['url', 'probeUrl'] as const).flatMap((field) => {
    const message = change[field] && refuseUrl(change[field], ctx.allowHosts);
    return message ? [{ field, message }] : [];
  });
  if (completion === 'probe' && probeUrl === null)
    errors.push({ field: 'probeUrl', message: 'Required when completion is probe' });
  if (errors.length > 0) throw invalidFields(errors);
}

/** The rules of `layOver` that need no stored row. */
export function checkAlone(ctx: Context, change: DestinationChange): void {
  const { collector, kind = 'http', bodyFormat } = change;
  checkAll([
    () => kind === 'http' && !collector && refuseHttpAddresses(ctx, change, change),
    () => changeContracts({ contracts: null, contractsHash: null }, change),
    () => bodyFormat && toFormatColumns(bodyFormat),
  ]);
}

/** The row that a change gives. What the change does not name stays as it is. */
export function layOver(
  ctx: Context,
  row: DestinationRow,
  change: DestinationChange,
  collector: CollectorRow | null,
): DestinationRow {
  const { keepSecrets: _keep, reason: _reason, schema, schemas, ...settings } = change;
  const { slug, headers, signing, retry, bodyFormat, ...rest } = settings;
  const { kind: _kind, url: _url, collector: _collector, queue: _queue, ...plain } = rest;
  if (slug !== undefined && slug !== row.slug) throw invalidField('slug', 'It cannot be changed');
  const addressed = layAddress({ ...row, ...plain }, change, collector);
  const [, , contracts, format] = checkAll([
    () => addressed.kind === 'http' && refuseHttpAddresses(ctx, addressed, change),
    () => refuseInheritedSecrets(row, change),
    () => changeContracts(row, { schema, schemas }),
    () => bodyFormat !== undefined && toFormatColumns(bodyFormat),
  ]);

  const becomesFinancial = plain.sensitivity === 'financial' && row.sensitivity !== 'financial';
  const namesSecrets =
    addressed.kind === 'http' && (headers !== undefined || signing !== undefined);
  return {
    ...addressed,
    idempotent: plain.idempotent ?? (row.idempotent && !becomesFinancial),
    retry: mergeByName(row.retry, retry),
    ...contracts,
    ...format,
    ...(namesSecrets && sealSecrets(ctx, row.slug, mergeSecrets(ctx, row, change))),
  };
}
