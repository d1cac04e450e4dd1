/** A page, and not a message that names a tag: it starts as one, or closes what it opens. */
const HTML_PAGE =
  /<!doctype html|<html[\s>]|<(head|body|title|h1)\b[^<>]{0,200}>(?=[^]{0,2000}?<\/\1>)/i;
const HTML_UNSEEN = /<(script|style)\b[^]*?(<\/\1>|$)|<!--[^]*?(-->|$)/gi;
const HTML_HEADINGS = /<(?:title|h1|pre)\b[^<>]*>([^<]+)/gi;
/** Where a server's own error page gives the reason. */
const HTML_MESSAGE = /<p>(?:<b>)?Message:?(?:<\/b>)? ([^<]+)/;

/** Patterns, because a reply that was cut short no longer parses. */
const JSON_START = /\[?\s{0,8}\{\s{0,16}"/;
const JSON_PAIR = /"([\w.[\]-]{1,60})"\s*:\s*(\[\s*)?(?:"((?:[^"\\]|\\.)*)(?:"|$)|([\w.+-]+))/g;
const TELLING_KEY = /^(error_?)?(messages?|msg|description|details?|title|reason)$|^err(ors?)?$/i;
const NAMING_KEY = /^(error_?|decline_)?(code|type|name)$|^(__type|field|param|pointer|property)$/i;
const VARYING_KEY =
  /^(id|ref|reference|time|timestamp|date|instance|nonce|stack|stack_?trace|trace|traceparent|input|received|(rejected_?)?value)$|(request|trace|span|correlation|event|error|ray)[_-]?id$/i;
const FIELD_ERRORS = /"(?:errors?|fields|field_?errors|details?)"\s*:\s*\{/i;

const LOGFMT_PAIR = /(?<!\S)([\w.]{1,60})=(?:"((?:[^"\\]|\\.)*)"?|(\S*))/g;

function readHtml(page: string): string {
  const seen = page.replace(HTML_UNSEEN, ' ');
  const headings = [...seen.matchAll(HTML_HEADINGS)].map(([, text = '']) => text.trim());
  const heading = headings.find((text) => !/^(error( response)?)?$/i.test(text));
  if (heading === undefined) return seen.replace(/<[^<>]*(>|$)/g, ' ');
  return [heading, HTML_MESSAGE.exec(seen)?.[1]].filter(Boolean).join(': ');
}

function unescapeJson(text: string): string {
  return text.replace(/\\(u[0-9a-f]{4}|["\\/nrt])/gi, (_, escape: string) => {
    if (escape.length > 1) return String.fromCharCode(parseInt(escape.slice(1), 16));
    return /[nrt]/.test(escape) ? ' ' : escape;
  });
}

function readJson(json: string): string {
  const telling = new Set<string>();
  const naming = new Set<string>();
  const others = [];
  const fieldsAt = json.search(FIELD_ERRORS);
  for (const { 1: key = '', 2: list, 3: quoted, 4: bare, index } of json.matchAll(JSON_PAIR)) {
    const text = quoted && unescapeJson(quoted);
    const isOfField = fieldsAt !== -1 && index > fieldsAt && Boolean(list || text?.includes(' '));
    if (text && TELLING_KEY.test(key)) telling.add(text);
    else if (text && isOfField && (list || !VARYING_KEY.test(key))) telling.add(`${key} ${text}`);
    else if (VARYING_KEY.test(key)) continue;
    else if (text && NAMING_KEY.test(key) && !text.includes(':')) naming.add(text);
    // An error's number is a name, so it is spelt in a way that is not blanked.
    else if (bare && /^\d+$/.test(bare) && NAMING_KEY.test(key)) naming.add(`errno ${bare}`);
    else others.push(`${key}: ${text ?? bare}`);
  }
  const names = [...naming].filter((name) => ![...telling].some((text) => text.includes(name)));
  return [...names.slice(0, 3), ...telling].join(': ') || others.join(' ') || json;
}

/** The message and the error of a log line that is written as `key=value` pairs. */
function readLogfmt(line: string): string | undefined {
  if (!/^[\w.]{1,60}=.*$/.test(line)) return undefined;
  const pairs = new Map<string, string>();
  for (const [, key = '', quoted, bare = ''] of line.matchAll(LOGFMT_PAIR))
    pairs.set(key, quoted ?? bare);
  const message = pairs.get('msg') ?? pairs.get('message');
  const error = pairs.get('err') ?? pairs.get('error');
  return message && error ? unescapeJson(`${message}: ${error}`) : undefined;
}

/** What a message says once a log line's fields, or a receiver's HTML or JSON in it, are reduced to their words. */
export function readReplyText(message: string): string {
  const text = readLogfmt(message) ?? message;
  const jsonAt = text.search(JSON_START);
  const htmlAt = text.includes('<') ? text.search(HTML_PAGE) : -1;
  const at = htmlAt !== -1 && (jsonAt === -1 || htmlAt < jsonAt) ? htmlAt : jsonAt;
  if (at === -1) return text;
  const lead = text.slice(0, at).replace(/["'[]$/, '');
  return `${lead} ${(at === htmlAt ? readHtml : readJson)(text.slice(at))}`.trim();
}
