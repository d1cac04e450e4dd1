import type { CollectorRow } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import type { CollectorChange } from '@/domain/brokers/collector';
import {
  addsRecipient,
  isSameServer,
  refuseBrokerUrl,
  splitCredentials,
} from '@/domain/brokers/collector-address';
import { borrowsCredentials, BROKER_KINDS } from '@/domain/brokers/registry';
import type { CollectorSettings } from '@/domain/brokers/replies';
import { usesServerIdentity } from '@/domain/brokers/sqs/identity';
import { checkAll } from '@/domain/common/mistakes';
import { invalidField, invalidFields, Problem } from '@/domain/common/problem';
import { openCredentials, sealCredentials } from '../../destinations/brokers/connection';
import { mergeByName } from '../../destinations/lay-over';
import type { Context } from '../../platform/context';
import { requireAllAgain } from '../../platform/secrets';
import { checkQueues, endOtherChoice } from './check-queues';
import { checkMapping } from './mapping';

/** The part of a row that an admin sets. */
export type StoredSettings = CollectorSettings &
  Pick<CollectorRow, 'slug' | 'kind' | 'secrets' | 'credentialNames'>;

/** Names each field, so that a column added later is shown and audited only on purpose. */
export function settingsOf(row: CollectorSettings): CollectorSettings {
  const { name, url, queue, options, mapping, team, sensitivity, maskPaths, visiblePaths } = row;
  const { queues, pattern, exceptQueues } = row;
  const source = { url, queue, queues, pattern, exceptQueues, options };
  return { name, ...source, mapping, team, sensitivity, maskPaths, visiblePaths };
}

export function blankSettings(slug: string, kind: CollectorRow['kind']): StoredSettings {
  return {
    slug,
    kind,
    name: slug,
    url: '',
    queue: '',
    queues: [],
    pattern: null,
    exceptQueues: [],
    options: {},
    mapping: {},
    team: 'default',
    sensitivity: 'standard',
    maskPaths: [],
    visiblePaths: [],
    secrets: null,
    credentialNames: [],
  };
}

function requireKnown(field: string, given: object, known: object): void {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(known, name));
  if (unknown === undefined) return;
  throw invalidField(`${field}.${unknown}`, `Unknown field; use ${Object.keys(known).join(', ')}`);
}

function mergeOptions(
  row: StoredSettings,
  { options = {} }: CollectorChange,
): CollectorRow['options'] {
  const known = BROKER_KINDS[row.kind].options;
  requireKnown('options', options, known);
  const merged = mergeByName(row.options, options);
  const errors = Object.entries(known).flatMap(([name, { schema }]) => {
    if (merged[name] === undefined) return [];
    const { data, error } = schema.safeParse(merged[name]);
    if (error)
      return { field: `options.${name}`, message: error.issues[0]?.message ?? 'Not valid' };
    merged[name] = data;
    return [];
  });
  if (errors.length > 0) throw invalidFields(errors);
  return merged;
}

function listInherited({ credentialNames }: StoredSettings, given: object): string[] {
  return credentialNames.filter((name) => !Object.hasOwn(given, name));
}

/** One slip in an address must not hand the broker's password to a stranger. */
function refuseInheritedSecrets(
  row: StoredSettings,
  { url, options = {} }: CollectorChange & { url: string },
  given: object,
): void {
  const inherited = listInherited(row, given);
  if (inherited.length === 0) return;
  if (isSameServer(url, row.url) && !addsRecipient(row, options)) return;
  throw invalidField(
    'keepSecrets',
    `The new address is on another server. Give or remove ${inherited.join(', ')}, or set keepSecrets to true`,
  );
}

function readAddress(
  ctx: Context,
  row: StoredSettings,
  { url, options, credentials: named = {}, keepSecrets }: CollectorChange,
): Pick<StoredSettings, 'url' | 'secrets' | 'credentialNames'> {
  requireKnown('credentials', named, BROKER_KINDS[row.kind].credentials);
  const refusal = url === undefined ? null : refuseBrokerUrl(row.kind, url, ctx.allowHosts);
  if (refusal) throw invalidField('url', refusal);
  const split = splitCredentials(row.kind, url ?? row.url);

  const twice = Object.keys(split.credentials).find((name) => typeof named[name] === 'string');
  if (twice) throw invalidField(`credentials.${twice}`, 'The URL has one too. Give only one');
  const given = { ...named, ...split.credentials };
  if (!keepSecrets) refuseInheritedSecrets(row, { url: split.url, options }, given);

  const { slug, secrets, credentialNames } = row;
  if (Object.keys(given).length === 0) return { url: split.url, secrets, credentialNames };
  const stored = openCredentials(ctx, row);
  if (stored === null) requireAllAgain('credentials', listInherited(row, given));
  const merged = mergeByName(stored ?? {}, given);
  return { url: split.url, ...sealCredentials(ctx, slug, merged) };
}

/** The server's own key may open any team's queues, so one team's admin cannot aim it. */
function requireOwnCredentials(actor: Actor, settings: StoredSettings): void {
  if (usesServerIdentity(settings) && settings.credentialNames.length > 0) {
    throw invalidField('options.identity', 'Give a key or choose the server’s identity, not both');
  }
  if (!borrowsCredentials(settings) || can(actor, 'configure', null)) return;
  throw new Problem(
    'forbidden',
    'Give this collector a key of its own. Using the server’s needs the admin role for all teams.',
  );
}

/** The settings that a change gives. What the change does not name stays as it is. */
export function changeSettings(
  ctx: Context,
  actor: Actor,
  row: StoredSettings,
  change: CollectorChange,
): StoredSettings {
  const { slug, kind } = row;
  if ((change.slug ?? slug) !== slug) throw invalidField('slug', 'It cannot be changed');
  if ((change.kind ?? kind) !== kind) throw invalidField('kind', 'It cannot be changed');
  const layOver = (
    options: CollectorRow['options'],
  ): Omit<StoredSettings, 'secrets' | 'credentialNames'> => ({
    slug,
    kind,
    ...settingsOf({
      ...row,
      ...endOtherChoice(change),
      ...change,
      options,
      mapping: mergeByName(row.mapping, change.mapping),
    }),
  });
  const typed = layOver(mergeByName(row.options, change.options));
  // An example stands in for a bad URL, so that the queues are judged all the same.
  const isBadUrl = change.url !== undefined && refuseBrokerUrl(kind, change.url, null) !== null;
  const url = isBadUrl ? BROKER_KINDS[kind].url.example : typed.url;
  const [options, address] = checkAll([
    () => mergeOptions(row, change),
    () => readAddress(ctx, row, change),
    () => url && checkQueues({ ...typed, url }),
    () => checkMapping(typed),
  ]);
  const after = { ...layOver(options), ...address };

  checkQueues(after);
  const error = BROKER_KINDS[kind].refuseAccess?.(after, after.credentialNames, ctx.allowHosts);
  if (error) throw invalidField(error.field, error.message);
  if (after.options.originQueue === after.queue) {
    throw invalidField('options.originQueue', 'A replay would come straight back from this queue');
  }
  requireOwnCredentials(actor, after);
  return after;
}

/** For `parseSettings`. Any pattern stands in for a choice of queues that was refused. */
export function checkRest(
  ctx: Context,
  actor: Actor,
  row: StoredSettings,
  sound: CollectorChange,
  refused: string[],
): void {
  const isUnchosen = refused.includes('pattern') || refused.includes('queues');
  changeSettings(ctx, actor, row, { url: row.url, ...sound, ...(isUnchosen && { pattern: '*' }) });
}
