import { refuseUrl } from '../destinations/address';
import type { EmailSettings } from './replies';

/** Everything needed to reach a channel, secrets included. */
export type ChannelTarget =
  | { kind: 'slack' | 'teams'; url: string }
  | { kind: 'pagerduty'; url: string; routingKey: string }
  | { kind: 'webhook'; url: string; secret: string }
  | ({ kind: 'email'; password: string | null } & EmailSettings);

export type TargetAddress = { url: string } | { host: string; port: number };

export function hostAndPort({ host, port }: Pick<EmailSettings, 'host' | 'port'>): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Why nothing may be sent to this channel's address, or null. */
export function refuseTarget(
  target: TargetAddress,
  allowHosts: readonly string[] | null,
): string | null {
  return refuseUrl('host' in target ? `http://${hostAndPort(target)}` : target.url, allowHosts);
}
