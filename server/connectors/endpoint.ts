/** A URL's host as a socket wants it: an IPv6 address loses its brackets. */
export function readEndpoint(url: URL, defaultPort: number): { host: string; port: number } {
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || defaultPort) };
}
