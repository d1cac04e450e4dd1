import { decodeName } from '../frameworks/route';
import type { BrokerAddress, Place } from './kind';
import { BROKER_KINDS, type CollectorKind } from './registry';

type Located = BrokerAddress & { kind: CollectorKind };

export function locateQueue(address: Located): Place {
  const { locate, options } = BROKER_KINDS[address.kind];
  if (locate) return locate(address);
  const path = decodeName(new URL(address.url).pathname.slice(1));
  const deciding = Object.keys(options).filter((name) => options[name]?.isAddress);
  const space = JSON.stringify([path, ...deciding.map((name) => address.options[name])]);
  return { space, queue: address.queue };
}

/** A broker's usual ports, with TLS and without, lead to the same queues. */
function nameServer(kind: CollectorKind, hostAndPort: string): string {
  const written = `x://${hostAndPort}`;
  if (!URL.canParse(written) || !URL.canParse(`http://${hostAndPort}`)) return hostAndPort;
  // Only HTTP's hosts are put in their usual form.
  const host = new URL(`http://${hostAndPort}`).hostname.replace(/\.$/, '');
  const { port } = new URL(written);
  const isUsual = Object.values(BROKER_KINDS[kind].ports).includes(Number(port));
  return `${['127.0.0.1', '[::1]'].includes(host) ? 'localhost' : host}:${isUsual ? '' : port}`;
}

/**
 * Whether a queue's name means one queue at both addresses. Where an account is not given, only equal
 * credentials show that it is the same, which `isSameSigner` tells.
 */
export function isSamePlace(a: Located, b: Located, isSameSigner: () => boolean): boolean {
  if (a.kind !== b.kind) return false;
  const [here, there] = [locateQueue(a), locateQueue(b)];
  const listServers = ({ kind, url }: Located, { servers = [] }: Place): string[] =>
    [new URL(url).host, ...servers].map((server) => nameServer(kind, server));
  const theirs = listServers(b, there);
  if (here.space !== there.space || !listServers(a, here).some((one) => theirs.includes(one)))
    return false;
  return here.account === null || there.account === null
    ? isSameSigner()
    : here.account === there.account;
}
