import { headers } from 'next/headers';
import {
  CLIENT_ADDRESS_HEADER,
  CONSOLE_BRIDGE,
  type BridgeHolder,
  type ConsoleBridge,
} from '@/domain/access/console-bridge';

/** The running server, and the address of whoever asked. Calling this makes a page dynamic. */
export async function reachServer(): Promise<{ server: ConsoleBridge; address: string }> {
  const address = (await headers()).get(CLIENT_ADDRESS_HEADER) ?? 'unknown';
  const server = (globalThis as BridgeHolder)[CONSOLE_BRIDGE];
  if (!server) throw new Error('The console runs inside Nixie’s own server: use `nixie serve`.');
  return { server, address };
}
