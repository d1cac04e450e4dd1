import { alertChannels, type AlertChannelRow } from '@/db/schema';
import { checkAll } from '@/domain/common/mistakes';
import { invalidField } from '@/domain/common/problem';
import {
  hasSecretUrl,
  PAGERDUTY_URLS,
  SMTP_PORTS,
  TARGET_FIELDS,
  type ChannelChange,
  type ChannelKind,
} from '@/domain/setup/alert-channel';
import {
  hostAndPort,
  refuseTarget,
  type ChannelTarget,
  type TargetAddress,
} from '@/domain/setup/channel-target';
import { isSameOrigin, withoutQuery } from '@/domain/setup/destination';
import type { Context } from '../../platform/context';
import { seal, unseal } from '../../platform/secrets';

export function openTarget(ctx: Context, { slug, target }: AlertChannelRow): ChannelTarget {
  return unseal(ctx, alertChannels.target, slug, target) as ChannelTarget;
}

/** The columns that hold a target and what may be shown of it. */
export function sealTarget(
  ctx: Context,
  slug: string,
  target: ChannelTarget,
): Pick<AlertChannelRow, 'target' | 'address' | 'email'> {
  const sealed = seal(ctx, alertChannels.target, slug, target);
  if (target.kind === 'email') {
    const { kind: _kind, password: _password, ...email } = target;
    return { target: sealed, address: hostAndPort(email), email };
  }
  const { kind, url } = target;
  const address = hasSecretUrl(kind) ? new URL(url).origin : withoutQuery(url);
  return { target: sealed, address, email: null };
}

function required<Value>(field: string, value: Value | undefined): Value {
  if (value === undefined) throw invalidField(field, 'Required');
  return value;
}

/** `judge` is given the address as soon as there is one, whatever else is missing. */
function buildTarget(
  kind: ChannelKind,
  given: ChannelChange,
  judge: (address: TargetAddress) => void,
): ChannelTarget {
  function readUrl(usual?: string): string {
    const url = required('url', given.url ?? usual);
    judge({ url });
    return url;
  }
  if (kind === 'slack' || kind === 'teams') return { kind, url: readUrl() };
  if (kind === 'pagerduty') {
    const [url, routingKey] = checkAll([
      () => readUrl(PAGERDUTY_URLS.us),
      () => required('routingKey', given.routingKey),
    ]);
    return { kind, url, routingKey };
  }
  if (kind === 'webhook') {
    const [url, secret] = checkAll([readUrl, () => required('secret', given.secret)]);
    return { kind, url, secret };
  }
  const { security = 'starttls', username = null, password = null } = given;
  const port = given.port ?? SMTP_PORTS[security];
  const [host, from, to] = checkAll([
    () => required('host', given.host),
    () => required('from', given.from),
    () => required('to', given.to),
    () => given.host && judge({ host: given.host, port }),
    () => {
      if (username !== null && password === null)
        throw invalidField('password', 'Required with a username');
      if (username === null && password !== null)
        throw invalidField('username', 'Required with a password');
    },
  ]);
  return { kind, host, port, security, username, password, from, to };
}

/** The secret that would follow to another server, or onto a bare connection. */
function findInherited(stored: ChannelTarget, change: ChannelChange): string | null {
  if (stored.kind !== 'email') {
    if (change.url === undefined || isSameOrigin(change.url, stored.url)) return null;
    if (stored.kind === 'pagerduty') return change.routingKey === undefined ? 'routing key' : null;
    return stored.kind === 'webhook' && change.secret === undefined ? 'signing secret' : null;
  }
  const moves = (['host', 'port', 'security'] as const).some(
    (field) => change[field] !== undefined && change[field] !== stored[field],
  );
  return moves && stored.password !== null && change.password === undefined ? 'password' : null;
}

function listTargetFields(given: ChannelChange): string[] {
  return Object.values(TARGET_FIELDS)
    .flat()
    .filter((field) => given[field] !== undefined);
}

/** The target that a change gives. What the change does not name stays as it is. */
export function changeTarget(
  ctx: Context,
  kind: ChannelKind,
  stored: ChannelTarget | null,
  given: ChannelChange,
): ChannelTarget {
  const own: readonly string[] = TARGET_FIELDS[kind];
  const named = listTargetFields(given);
  const foreign = named.find((field) => !own.includes(field));
  if (foreign) throw invalidField(foreign, `A channel of kind ${kind} has no such setting`);

  if (given.region && given.url) throw invalidField('url', 'Give a region or a URL, and not both');

  const change = {
    ...(given.username === null && { password: null }),
    ...given,
    ...(given.region && { url: PAGERDUTY_URLS[given.region] }),
  };
  const target = buildTarget(kind, { ...stored, ...change }, (address) => {
    // An address that has since left NIXIE_ALLOW_HOSTS must not stop its channel from being disabled.
    const refusal = named.length > 0 && refuseTarget(address, ctx.allowHosts);
    if (refusal) throw invalidField(kind === 'email' ? 'host' : 'url', refusal);
  });

  const inherited = stored && !change.keepSecrets && findInherited(stored, change);
  if (inherited) {
    throw invalidField(
      'keepSecrets',
      `The address changed. Give the ${inherited} again, or set keepSecrets to true`,
    );
  }
  return target;
}

/** For a target that does not open: it is built afresh, or null when the change leaves it alone. */
export function rebuildTarget(
  ctx: Context,
  { kind, email, address }: AlertChannelRow,
  given: ChannelChange,
): ChannelTarget | null {
  if (listTargetFields(given).length === 0) return null;
  const keepsAddress = kind === 'pagerduty' && !given.region;
  return changeTarget(ctx, kind, null, {
    ...email,
    ...(keepsAddress && { url: address }),
    ...given,
  });
}
