import { refuseHost } from '../../destinations/address';
import type { BrokerAddress } from '../kind';

export const KAFKA_PORTS = { 'kafka:': 9092, 'kafkas:': 9093 };

/** One broker. The host is as an HTTP URL gives it, so an IPv6 address has its brackets. */
export interface Server {
  host: string;
  port: number;
}

export function isTopicName(name: string): boolean {
  return /^[\w.-]{1,249}$/.test(name) && name !== '.' && name !== '..';
}

/** Kafka's own topics, and those of Confluent's and other servers, which only their names mark. */
export function isInternalTopic(name: string): boolean {
  return /^(__|_confluent|_redpanda|_schemas$)/.test(name);
}

export function nameServer({ host, port }: Server): string {
  return `${host}:${port}`;
}

/** Puts the host in its usual form, in which 0x7f.1 is seen to be an address. Null if it is no host. */
export function toServer(given: string, port: number): Server | null {
  const host = given.includes(':') && !given.startsWith('[') ? `[${given}]` : given;
  const isHost = /^([\w.-]+|\[[\da-f:.]+\])$/i.test(host) && URL.canParse(`http://${host}`);
  const isPort = Number.isInteger(port) && port >= 1 && port <= 65_535;
  return isHost && isPort ? { host: new URL(`http://${host}`).hostname, port } : null;
}

/** A list as `bootstrap.servers` has it. Null if any entry is no `host:port`. */
export function readServers(list: string): Server[] | null {
  const servers = list
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((entry) => {
      const [, host = '', port] = /^(?:\w+:\/\/)?([^/]+):(\d+)$/.exec(entry) ?? [];
      return toServer(host, Number(port));
    });
  return servers.every((server) => server !== null) ? servers : null;
}

export function isSecure({ url }: Pick<BrokerAddress, 'url'>): boolean {
  return new URL(url).protocol === 'kafkas:';
}

/** The brokers to ask first, from the URL's on. */
export function listSeeds(address: BrokerAddress): Server[] {
  const { hostname, port } = new URL(address.url);
  const usualPort = KAFKA_PORTS[isSecure(address) ? 'kafkas:' : 'kafka:'];
  const first = toServer(hostname, Number(port || usualPort));
  return [...(first ? [first] : []), ...(readServers(address.options.brokers ?? '') ?? [])];
}

/** The one rule for a broker that an admin typed and one that the cluster advertises. */
export function refuseServer(
  { host, port }: Server,
  allowHosts: readonly string[] | null | undefined,
): string | null {
  return refuseHost(host, String(port), allowHosts);
}
