import { invalidField } from '../common/problem';
import { refuseHost } from '../destinations/address';
import { refuseArn } from '../destinations/arn';
import type { BrokerAddress } from './kind';
import { BROKER_KINDS, type CollectorKind, type DestinationKind } from './registry';

type Located = BrokerAddress & { kind: CollectorKind };

function decodePart(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw invalidField('url', 'Write a % in the user name or password as %25');
  }
}

/** Why a collector of this kind cannot connect to a URL, or null. Of the URL it quotes only a parameter's name. */
export function refuseBrokerUrl(
  kind: CollectorKind,
  url: string,
  allowHosts: readonly string[] | null,
): string | null {
  const { ports, urlParameters, url: text } = BROKER_KINDS[kind];
  if (!URL.canParse(url)) return `Not a URL; write it in full, as in ${text.example}`;
  const { protocol, hostname, port, pathname, searchParams, hash } = new URL(url);
  const usualPort = ports[protocol];
  if (usualPort === undefined) {
    const schemes = Object.keys(ports).map((scheme) => `${scheme}//`);
    return refuseArn(url) ?? `Must start with ${schemes.join(' or ')}`;
  }
  // Any of these in a password ends the host early, and would leave the rest of it in plain view.
  if (hash !== '' || pathname.includes('@') || [...searchParams].join().includes('@')) {
    return 'Write a /, ? or # in the password as %2F, %3F or %23, or give the password apart';
  }
  const unknown = [...searchParams.keys()].find((name) => !urlParameters.includes(name));
  if (unknown !== undefined) {
    if (urlParameters.length === 0) return 'Must not have a query';
    const name = /^[\w.-]{1,40}$/.test(unknown)
      ? `the parameter ${unknown}`
      : 'one of its parameters';
    return `A collector cannot use ${name}. Leave it out`;
  }
  // Only HTTP's hosts are put in their usual form, in which 0x7f.1 is seen to be an address.
  if (hostname.includes(',') || !URL.canParse(`http://${hostname}`)) return 'Must name one host';
  return refuseHost(new URL(`http://${hostname}`).hostname, port || String(usualPort), allowHosts);
}

/** Takes the user name and password out of a URL that has passed `refuseBrokerUrl`. */
export function splitCredentials(
  kind: CollectorKind,
  given: string,
): { url: string; credentials: Record<string, string> } {
  const url = new URL(given);
  const values = [url.username, url.password].map(decodePart);
  const named = Object.keys(BROKER_KINDS[kind].credentials).flatMap((name, index) => {
    const value = values[index];
    return value ? [[name, value] as const] : [];
  });
  url.username = '';
  url.password = '';
  const isBare = url.pathname === '/' && url.search === '';
  return { url: isBare ? url.href.slice(0, -1) : url.href, credentials: Object.fromEntries(named) };
}

export function isSameServer(url: string, other: string): boolean {
  const [a, b] = [new URL(url), new URL(other)];
  return a.protocol === b.protocol && a.host === b.host;
}

/** Whether an option now names a server that would be sent the credentials, and did not before. */
export function addsRecipient(
  before: Pick<Located, 'kind' | 'options'>,
  options: Record<string, string | null | undefined>,
): boolean {
  return Object.entries(BROKER_KINDS[before.kind].options).some(([name, { getsCredentials }]) => {
    const value = options[name]?.trim();
    return getsCredentials && value && value !== before.options[name];
  });
}

/** A broker destination's `url`: all that decides where a replay goes, so that a plan binds it. */
export function addressOfQueue({ kind, url, options }: Located, queue: string): string {
  const deciding = Object.entries(BROKER_KINDS[kind].options).flatMap(([name, { isAddress }]) => {
    const value = options[name];
    return isAddress && value !== undefined ? [[name, value]] : [];
  });
  return `${url}?${new URLSearchParams([['queue', queue], ...deciding])}`;
}

/** Null for HTTP, whose query is its own and may be a secret. */
export function queueInAddress(address: string, kind: DestinationKind): string | null {
  return kind === 'http' ? null : new URL(address).searchParams.get('queue');
}

const REPLAY_OPTIONS = [
  'originQueue',
  'destination',
  'whenRemoved',
  'managementPort',
  'caCertificate',
  'identity',
  'roleArn',
  'externalId',
  'remove',
];

/** Whether two settings read the same messages, so that one's cursor serves the other. */
export function isSameSource(a: Located, b: BrokerAddress): boolean {
  const names = Object.keys({ ...a.options, ...b.options });
  const known = BROKER_KINDS[a.kind].options;
  const deciding = names.filter(
    (name) => !REPLAY_OPTIONS.includes(name) && !known[name]?.keepsCursor,
  );
  return (
    a.url === b.url &&
    a.queue === b.queue &&
    deciding.every((name) => a.options[name] === b.options[name])
  );
}
