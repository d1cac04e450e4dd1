import { quote } from '@/components/ui/snippet';

/** A longer command is no use in a terminal. */
export const MAX_CURL_BODY_BYTES = 256 * 1024;

/** curl adds these by itself, and a replay does not. */
const CURL_HEADERS = ['Accept', 'Content-Type', 'Expect'];

const ESCAPES: Record<string, string> = { '%': '%%', '\\': '\\\\', '\n': '\\n' };

/** Gives these Latin-1 characters as bytes. The command is plain ASCII, which no clipboard or terminal alters. */
function printf(bytes: string): string {
  const format = bytes.replace(
    /^-|[%\\]|[^ -~]/g,
    (byte) => ESCAPES[byte] ?? `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return `printf ${quote(format)}`;
}

function toArgument([name, given]: [string, string]): string {
  const value = given.replace(/^[ \t]+/, '');
  // To curl, a name and a colon mean "leave this out".
  if (value === '') return quote(`${name};`);
  const line = `${name}: ${value}`;
  return /^[ -~]*$/.test(line) ? quote(line) : `"$(${printf(line)})"`;
}

/** For a POSIX shell. The body comes through a pipe, since an argument cannot hold every byte. */
export function toCurl(
  target: URL,
  { headers, bodyBase64 }: { headers: [string, string][]; bodyBase64: string },
): string {
  const unwanted = CURL_HEADERS.filter(
    (own) => !headers.some(([name]) => name.toLowerCase() === own.toLowerCase()),
  );
  return [
    `${printf(atob(bodyBase64))} |\n  curl --globoff --include ${quote(target.href)}`,
    ...headers.map((header) => `-H ${toArgument(header)}`),
    unwanted.map((name) => `-H ${name}:`).join(' '),
    '--data-binary @-',
  ].join(' \\\n  ');
}
