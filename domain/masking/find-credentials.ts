import { decodeBase64 } from '../common/base64';
import { findNamedCredentials, looksRandom } from './find-named-credentials';
import type { Mark } from './text-readings';

/*
 * Finds credentials that Nixie was never told of, by their shape or their place. Every repeat in a
 * pattern that can fail after it is bounded, so that the time is linear in the text.
 */

interface Shape {
  /** Its one group is the credential. */
  pattern: RegExp;
  accepts?: (found: string) => boolean;
}

function isUserAndPassword(base64: string): boolean {
  return /^[ -~]*:[ -~]*$/.test(new TextDecoder().decode(decodeBase64(base64) ?? undefined));
}

const SHAPES: Shape[] = [
  // A password in a URL may hold an unescaped / or @. What begins as a port does is none.
  {
    pattern:
      /:\/\/[^\s:/"[]{0,256}:(?!\d{1,5}[/?,;)'])([^\s"@]{1,512}(?:@[^\s"'@?,]{0,256}){0,8})@/dg,
  },
  // A token in the place of the user, as Git hosts and Sentry take it.
  { pattern: /https?:\/\/([\w.~%-]{16,512})(?::[^\s"@/]{0,64})?@/dgi, accepts: looksRandom },
  { pattern: /https?:\/\/([\w.~%-]{8,15}):@/dgi, accepts: looksRandom },
  // The addresses of Go's MySQL driver and of Oracle's, which have no scheme.
  { pattern: /\w:([^\s":/]{1,256})@(?:tcp\(|unix\(|[\w.-]{1,253}:\d{2,5}\b)/dg },
  { pattern: /oracle:\w{1,8}:\w{1,128}\/([^\s@]{1,256})@/dgi },
  // A command's options, as a shell has them or as a list of arguments.
  {
    pattern:
      /(?:\bcurl\b[^\n]{0,256}? |['"])(?:-u|--user)(?: |['"], ?)['"]?[^\s:]{0,128}:([^\s'"]+)/dg,
  },
  {
    pattern:
      /(?:\bcurl\b[^\n]{0,256}? |['"])(?:-u|--user)(?: |['"], ?)['"]?([\w.-]{8,256}):['"\s]/dg,
  },
  {
    pattern:
      /\bcurl\b[^\n]{0,256}?[ '"](?:-b|--cookie)(?: |['"], ?)['"]?([\w.-]{1,128}=[^'"\s]+(?: [\w.-]{1,128}=[^'"\s]+){0,32})/dg,
  },
  { pattern: /\bredis-cli\b[^\n]{0,256}?[ '"](?:-a|--pass)(?: |['"], ?)['"]?([^\s'"]+)/dg },
  { pattern: /\b(?:mysql|mysqldump|mysqladmin|mariadb)\b[^\n]{0,256}?[ '"]-p['"]?([^\s'"]+)/dg },
  // What Python's urllib makes of a URL's password, and the arguments that PHP and ioredis print.
  { pattern: /nonnumeric port: '([^'\n]{1,256})@/dg },
  { pattern: /PDO->__construct\('[^'\n]{0,256}', '[^'\n]{0,128}', '([^'\n]+)/dg },
  { pattern: /name: 'auth',\s{1,16}args: \[\s{0,16}(?:'[^'\n]{0,128}',\s{1,16})?'([^'\n]+)/dgi },
  { pattern: /\bidentified by '([^']+)/dgi },
  {
    pattern: /\bbearer[ +]{1,4}([\w.~+/|:%-]*[\w~+/-]=*)(?![\w"=])/dgi,
    accepts: (token) => looksRandom(token) || (token.length >= 4 && /\d/.test(token)),
  },
  { pattern: /\bbasic ([a-z0-9+/]{4,}={0,2})/dgi, accepts: isUserAndPassword },
  { pattern: /(?<![\w-])(eyJ[\w-]{8,4096}\.[\w-]{2,}(?:\.[\w-]+){0,3})/dg },
  {
    pattern:
      /\b((?:[sr]k_(?:live|test)_|whsec_|xox[a-z]-|gh[opsur]_|github_pat_|glpat-|shp(?:at|ss)_|sk-|AIza|SG\.)[\w.+/-]{15,}[\w=])/dg,
    accepts: looksRandom,
  },
  { pattern: /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----([^-]+)/dg },
  // Hook addresses, whose path is all that a caller needs. Some clients quote the path alone.
  { pattern: /\/(?:services|workflows|triggers)\/([TE][A-Z0-9]{2,20}\/\w{3,20}\/[\w/-]+)/dg },
  { pattern: /\/bot(\d{3,16}(?::|%3A)[\w-]+)/dg },
  { pattern: /\/(?:with\/key|integration)\/([\w-]{16,})/dg, accepts: looksRandom },
  { pattern: /\/hooks\/catch\/([\w/]+)/dg },
];

/** What follows a hook's host or the word for it in a path. */
const HOOK_PATH =
  /(?:\/\/(?:web)?hooks?\.[\w.:-]{1,253}|\/(?:[\w-]{0,16}web)?hook(?:s|b2)?)\/([\w@.~%=:/-]+)/dgi;
const MIN_HOOK_SECRET_LENGTH = 16;

function findHookSecrets(text: string, mark: Mark): void {
  for (const { 1: path = '', indices } of text.matchAll(HOOK_PATH)) {
    const from = indices?.[1]?.[0] ?? 0;
    for (const { 0: segment, index } of path.matchAll(/[^/:.]+/g)) {
      if (segment.length >= MIN_HOOK_SECRET_LENGTH && looksRandom(segment))
        mark(from + index, from + index + segment.length);
    }
  }
}

/** In a short text, such as a header's value, starting each search costs more than the search does. */
const SHORT_LENGTH = 256;
const ANY_PATTERN = new RegExp(
  [...SHAPES.map(({ pattern }) => pattern), HOOK_PATH].map(({ source }) => source).join('|'),
  'i',
);

function findShapes(text: string, mark: Mark): void {
  for (const { pattern, accepts } of SHAPES) {
    for (let match; (match = pattern.exec(text));) {
      const span = match.indices?.[1];
      if (span && (accepts?.(match[1] ?? '') ?? true)) mark(...span);
    }
  }
  findHookSecrets(text, mark);
}

export function findCredentials(text: string, mark: Mark): void {
  if (text.length > SHORT_LENGTH || ANY_PATTERN.test(text)) findShapes(text, mark);
  findNamedCredentials(text, mark);
}
