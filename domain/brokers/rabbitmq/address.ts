import { decodeName } from '../../frameworks/route';
import type { BrokerAddress } from '../kind';

export function readVirtualHost({ url }: BrokerAddress): string {
  return decodeName(new URL(url).pathname.slice(1)) || '/';
}

/** On the broker's own host, and with TLS where the broker has it. */
export function findManagementApi({ url, options }: BrokerAddress): string {
  const { protocol, hostname } = new URL(url);
  const [scheme, usualPort] = protocol === 'amqps:' ? ['https', 15671] : ['http', 15672];
  return `${scheme}://${hostname}:${options.managementPort ?? usualPort}`;
}
