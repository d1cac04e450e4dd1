import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';

const POLICY = 'content-security-policy';
const YEAR_SECONDS = 365 * 24 * 60 * 60;
const UNUSED_FEATURES = [
  'camera',
  'display-capture',
  'geolocation',
  'microphone',
  'payment',
  'usb',
];

/** For every reply. Its policy lets nothing load or run, and a page replaces it with its own. */
export function securityHeaders(publicUrl: string): Map<string, string> {
  const headers = new Map([
    [POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox"],
    ['x-frame-options', 'DENY'],
    ['x-content-type-options', 'nosniff'],
    // Addresses hold searches and the set-up token, which other sites must not learn.
    ['referrer-policy', 'same-origin'],
    ['cross-origin-opener-policy', 'same-origin'],
    ['cross-origin-resource-policy', 'same-origin'],
    ['permissions-policy', UNUSED_FEATURES.map((feature) => `${feature}=()`).join(', ')],
  ]);
  if (publicUrl.startsWith('https:')) {
    headers.set('strict-transport-security', `max-age=${YEAR_SECONDS}`);
  }
  return headers;
}

/**
 * Only scripts that carry this reply's nonce run, and those that they load. Next.js takes the nonce
 * from the request's header. Styles may be inline, since the editor and the menus write theirs.
 */
export function setPagePolicy(
  request: IncomingMessage,
  response: ServerResponse,
  { dev }: { dev: boolean },
): void {
  const nonce = randomBytes(16).toString('base64');
  const policy = [
    "default-src 'none'",
    // In development React rebuilds the server's stack traces with eval.
    `script-src 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ''}`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
  request.headers[POLICY] = policy;
  response.setHeader(POLICY, policy);
}
