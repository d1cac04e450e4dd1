import type { IncomingMessage } from 'node:http';
import { isIPv4 } from 'node:net';
import ipaddr from 'ipaddr.js';

const PROXY_RANGES = ['loopback', 'private', 'uniqueLocal'];

function parseAddress(address = ''): ipaddr.IPv4 | ipaddr.IPv6 | null {
  return ipaddr.isValid(address) ? ipaddr.process(address) : null;
}

/**
 * A peer on a private network may be a reverse proxy, so the last address in its `X-Forwarded-For`
 * is believed. No header can make a caller local, which the demo's sign-in relies on.
 */
export function clientAddress({ socket, headers }: IncomingMessage): string {
  // Every request is logged with its address, and parsing one is slow.
  if (!headers['x-forwarded-for'] && isIPv4(socket.remoteAddress ?? ''))
    return String(socket.remoteAddress);
  const peer = parseAddress(socket.remoteAddress);
  if (!peer) return 'unknown';
  if (!headers['x-forwarded-for']) return peer.toString();
  const forwarded = parseAddress(String(headers['x-forwarded-for']).split(',').at(-1)?.trim());
  const isBelieved =
    forwarded && forwarded.range() !== 'loopback' && PROXY_RANGES.includes(peer.range());
  return (isBelieved ? forwarded : peer).toString();
}
