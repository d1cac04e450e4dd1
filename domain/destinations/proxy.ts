import { isLoopback, isNamedBy } from './address';

type Environment = Record<string, string | undefined>;

export interface Proxy {
  /** The setting that names it. Messages give this in place of its address. */
  setting: string;
  origin: string;
  /** For `Proxy-Authorization`. */
  authorization?: string;
}

/** It never quotes the value, which may hold a password. */
export class ProxySettingError extends Error {
  constructor(setting: string) {
    super(
      `${setting} must look like http://proxy.example.com:3128 or https://user:password@proxy.example.com, with any / ? # or % in the password percent-encoded.`,
    );
  }
}

/** The name in lower case wins, as it does for curl. */
function readSetting(environment: Environment, name: string): [setting: string, value: string] {
  const setting = environment[name]?.trim() ? name : name.toUpperCase();
  return [setting, environment[setting]?.trim() ?? ''];
}

function toAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  const bytes = new TextEncoder().encode(decodeURIComponent(`${username}:${password}`));
  return `Basic ${btoa(String.fromCharCode(...bytes))}`;
}

/** The proxy for one scheme, such as `https:`. Throws a `ProxySettingError`. */
export function readProxy(environment: Environment, protocol: string): Proxy | null {
  const [setting, value] = readSetting(environment, `${protocol.slice(0, -1)}_proxy`);
  if (value === '') return null;
  try {
    const url = new URL(value.includes('://') ? value : `http://${value}`);
    if (/^https?:$/.test(url.protocol) && url.pathname + url.search + url.hash === '/') {
      return { setting, origin: url.origin, authorization: toAuthorization(url) };
    }
  } catch {
    // The parser's own error holds the value.
  }
  throw new ProxySettingError(setting);
}

function isExempt(environment: Environment, { hostname, port, protocol }: URL): boolean {
  const actualPort = port || (protocol === 'https:' ? '443' : '80');
  const [, list] = readSetting(environment, 'no_proxy');
  return list.split(/[\s,]+/).some((entry) => {
    const name = entry.replace(/^\*?\./, '');
    return entry === '*' || [name, `*.${name}`].some((one) => isNamedBy(one, hostname, actualPort));
  });
}

/** Null where the call goes direct. A proxy's loopback is not ours, so those calls always do. */
export function findProxy(environment: Environment, target: URL): Proxy | null {
  if (isLoopback(target.hostname) || isExempt(environment, target)) return null;
  return readProxy(environment, target.protocol);
}
