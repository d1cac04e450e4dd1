import type { IncomingHttpHeaders } from 'node:http';

/** All that a page on another site can send without the browser asking us first. */
const FORM_TYPE = /^(application\/x-www-form-urlencoded|multipart\/form-data|text\/plain)\b/i;

/** Whether a browser may have sent this write for a page that is not Nixie's. */
export function isCrossSite(headers: IncomingHttpHeaders, publicUrl: string): boolean {
  const { origin, 'sec-fetch-site': site } = headers;
  // `same-site` is not enough: that is any port of this host, and any sibling domain.
  if (site !== undefined && site !== 'same-origin' && site !== 'none') return true;
  if (origin === undefined) {
    return site === undefined && FORM_TYPE.test(headers['content-type'] ?? '');
  }
  // A proxy may rewrite `Host`, and a server may be opened by a name other than its public one.
  const { origin: publicOrigin, protocol } = new URL(publicUrl);
  return origin !== publicOrigin && origin !== `${protocol}//${headers.host}`;
}
