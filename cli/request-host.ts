import type { IncomingMessage } from 'node:http';

type Request = Pick<IncomingMessage, 'method' | 'url' | 'headers'>;

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-forwarded-proto'];

/** A web page can point its own name at 127.0.0.1, but its requests still carry that name. */
export function isLoopbackHost(host: string | undefined): boolean {
  return LOOPBACK_HOST.test(host ?? '');
}

/**
 * Where to send someone who opened a page by the other name of this computer. A sign-in cookie
 * belongs to one name, and sign-in always returns to the public address. A proxy often reaches us
 * by a loopback name as well, but on another port or with headers of its own.
 */
export function redirectToPublicName(request: Request, publicUrl: string): string | null {
  const { method, url = '', headers } = request;
  const isPage = (method === 'GET' || method === 'HEAD') && /^\/(?!api\/|_next\/)/.test(url);
  if (!isPage || PROXY_HEADERS.some((name) => name in headers)) return null;

  const { protocol, host } = new URL(publicUrl);
  const asked = LOOPBACK_HOST.exec(headers.host?.toLowerCase() ?? '');
  const wanted = LOOPBACK_HOST.exec(host);
  if (protocol !== 'http:' || !asked || !wanted) return null;
  return asked[1] !== wanted[1] && asked[2] === wanted[2] ? publicUrl + url : null;
}
