import { decodeName } from '../frameworks/route';
import type { BrokerAddress, Place } from './kind';
import { BROKER_KINDS, type CollectorKind } from './registry';

export function locateQueue(address: BrokerAddress & { kind: CollectorKind }): Place {
  const { locate, options } = BROKER_KINDS[address.kind];
  if (locate) return locate(address);
  const path = decodeName(new URL(address.url).pathname.slice(1));
  const deciding = Object.keys(options).filter((name) => options[name]?.isAddress);
  const space = JSON.stringify([path, ...deciding.map((name) => address.options[name])]);
  return { space, queue: address.queue };
}
