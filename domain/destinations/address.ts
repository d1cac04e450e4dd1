import ipaddr from 'ipaddr.js';
import { refuseArn } from './arn';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Metadata services that lie outside the link-local ranges. */
const METADATA_RANGES = [
  '100.100.100.200/32', // Alibaba Cloud
  '168.63.129.16/32', // Azure
  '192.0.0.192/32', // Oracle Cloud
  'fd00:ec2::/32', // AWS
  'fd20:ce::254/128', // Google Cloud
  'fd00:c1::a9fe:a9fe/128', // Oracle Cloud
].map((range) => ipaddr.parseCIDR(range));
const METADATA_HOSTS = ['metadata.google.internal', 'metadata.goog'];
const IPV4_COMPATIBLE = ipaddr.parseCIDR('::/96');

const REFUSED_RANGES: Record<string, string> = {
  linkLocal: 'Link-local addresses are refused, because cloud metadata services live there',
  unspecified: 'This address names no host',
  multicast: 'Multicast addresses are refused',
  broadcast: 'Broadcast addresses are refused',
};
const METADATA_REFUSAL = 'Cloud metadata addresses are refused';

function isIn(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

/** IPv6 has several ways to wrap an IPv4 address, and it is that one which is reached. */
function unwrap(address: Address): Address {
  if (address.kind() === 'ipv4') return address;
  const range = address.range();
  const bytes = address.toByteArray();
  if (range === '6to4') return ipaddr.fromByteArray(bytes.slice(2, 6));
  const wraps =
    ['ipv4Mapped', 'rfc6145', 'rfc6052'].includes(range) ||
    (range !== 'loopback' && isIn(address, IPV4_COMPATIBLE));
  return wraps ? ipaddr.fromByteArray(bytes.slice(12)) : address;
}

/** Why nothing may be sent to this address, or null. Private and loopback ones are allowed. */
export function refuseAddress(ip: string): string | null {
  if (!ipaddr.isValid(ip)) return 'Not an IP address';
  const address = unwrap(ipaddr.parse(ip));
  if (METADATA_RANGES.some((range) => isIn(address, range))) return METADATA_REFUSAL;
  return REFUSED_RANGES[address.range()] ?? null;
}

function bareHost(host: string): string {
  return host.replace(/^\[|\]$|\.$/g, '');
}

export function isLoopback(hostname: string): boolean {
  const host = bareHost(hostname);
  if (ipaddr.isValid(host)) return ipaddr.process(host).range() === 'loopback';
  return host === 'localhost' || host.endsWith('.localhost');
}

/** An entry is a host, `*.domain` or a CIDR range; the first two may end in `:port`. */
export function isNamedBy(written: string, hostname: string, port: string): boolean {
  const [entry, host] = [written.trim().toLowerCase(), bareHost(hostname)];
  const literal = ipaddr.isValid(host) ? ipaddr.parse(host) : null;
  if (ipaddr.isValidCIDR(entry)) return literal !== null && isIn(literal, ipaddr.parseCIDR(entry));

  const withPort = ipaddr.IPv6.isValid(entry) ? null : /^(.+):(\d+)$/.exec(entry);
  if (withPort && withPort[2] !== port) return false;
  const name = bareHost(withPort?.[1] ?? entry);
  if (literal) return ipaddr.isValid(name) && ipaddr.parse(name).toString() === literal.toString();
  return name.startsWith('*.') ? host.endsWith(name.slice(1)) : host === name;
}

/** Why this cannot be a destination's URL, or null. With no `allowHosts`, any host may be named. */
export function refuseUrl(
  url: string,
  allowHosts: readonly string[] | null | undefined,
): string | null {
  if (!URL.canParse(url)) return 'Not a URL; write it in full, as in https://example.com/hooks';
  const { protocol, username, password, hostname, port } = new URL(url);
  if (protocol !== 'http:' && protocol !== 'https:') {
    return refuseArn(url) ?? 'Must start with http:// or https://';
  }
  if (username || password) return 'Must not hold credentials; add them as a secret header';

  return refuseHost(hostname, port || (protocol === 'https:' ? '443' : '80'), allowHosts);
}

/** Why nothing may connect to this host and port, or null. The host is as an HTTP URL gives it. */
export function refuseHost(
  hostname: string,
  port: string,
  allowHosts: readonly string[] | null | undefined,
): string | null {
  const host = bareHost(hostname);
  if (METADATA_HOSTS.includes(host)) return METADATA_REFUSAL;
  const refusal = ipaddr.isValid(host) ? refuseAddress(host) : null;
  if (refusal || !allowHosts?.length) return refusal;

  const allowed = allowHosts.some((entry) => isNamedBy(entry, hostname, port));
  return allowed ? null : `${host} is not in NIXIE_ALLOW_HOSTS`;
}
