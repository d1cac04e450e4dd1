import { RUBY_HINTS } from './runtimes/ruby';

/** A database's error is its first sentence, with the constraint or column. The rest is the row and the statement. Nixie's own advice follows `Hint:` too. */
const OF_DATABASES: [RegExp, string][] = [
  [/\n\nPlease make sure [^]*/, ''],
  [/^Invalid `[^`]{1,100}` invocation[^]*\n(?=.+$)/, ''],
  [
    /\s(?:DETAIL|Detail|HINT|Hint|CONTEXT|Where|Position|POSITION|QUERY|STATEMENT|LINE \d+): [^]*/,
    '',
  ],
  [
    /\s(?:\[SQL: |\((?:Connection: \w+, (?:Host: .{0,200})?)?SQL: |\(Background on this|; SQL \[)[^]*/,
    '',
  ],
  [
    / (?:The duplicate key value is|The conflict occurred in|Cannot insert duplicate key in|Truncated value:|dup key:) [^]*/,
    '',
  ],
  [/\sThe statement has been terminated\.|\sIs the server running [^]*/, ''],
  [
    /^\((?:\w{1,40}\.){1,4}\w{1,60}\) |^SQLSTATE\[\w{5}\]:? [\w ,]{0,60}: \d{1,5} |^\d[\dA-Z]{4}: /,
    '',
  ],
  [/^(?:ERROR|pq): +/, ''],
];

/** What clients and runtimes say around the fault. */
const OF_LIBRARIES: [RegExp, string][] = [
  // Sidekiq keeps no frames by default, so the text is not known for Ruby's.
  [RUBY_HINTS, ''],
  [/^.{0,1000}?Max retries exceeded with url: \S+ \(Caused by \w+\((.*)\)\)$/s, '$1'],
  [/<[\w.]{1,100} object at 0x[\da-f]+>[:,]? ?|HTTPS?Connection(?:Pool)?\(host=[^)]*\)[:,] /g, ''],
  [/^\(?(['"])(?=\S+ \S+ )((?:(?!\1).)*)\1\)?$/s, '$2'],
  [
    /\b([345]\d\d), message='([^']{0,200})', url=(?:URL\()?'([^']{0,2000})'\)?/,
    'HTTP $1 $2 for $3',
  ],
  [/^400, message:\s+/, ''],
  [/An error occurred \((\w+)\) when calling the (\w+) operation(?: \([^)]*\))?/, '$1 from $2'],
  [/\s?at \[Source: [^]*|\sFor (?:further|more) information[^]*|\sRequire stack:[^]*/, ''],
  [/\s\(Service: \w+[,;] (Status Code: \d+)(?:; (Error Code: [\w.]+))?[^]*/, ' ($1) $2'],
  [
    / \(see https?:\S+\)| \(_ssl\.c:\d+\)| \([\w.$]+ (?:and [\w.$]+ are|is) in (?:unnamed )?module .*|(?<=connect)\(2\)/g,
    '',
  ],
  [/(?<![\w./@-])(?:[a-z][a-z\d]{0,30}\.){2,12}(?=[A-Z][a-z])/g, ''],
  [/^lineNumber: \d+; columnNumber: \d+; /, ''],
  [
    /^<\w+ of RPC that terminated with:\s+status = StatusCode\.(\w+)\s+details = "(.*)"[^]*/,
    '$1: $2',
  ],
  [/^Status\(StatusCode="(\w+)", Detail="([^"]*)"[^]*/, 'code = $1: $2'],
  [/^Handling "[\w\\]{1,200}" failed: |(?<=^Can't retry \S{1,200}) args:[^]*/, ''],
  [/ in document with id [^]*|; ActivityId: [\w-]*/, ''],
  [/ TrackingId:[^]*|\sClientConnectionId:[^]*/, ''],
  [/ for #<([A-Z][\w:]{0,80}?)(?::0x| )[^]*| for [[{"][^]*[\]}"]:([A-Z]\w*)$/, ' for $1$2'],
  [/^(Unexpected token) .{1,200} (is not valid JSON|in JSON at position)/s, '$1 0 $2'],
  [/(Unexpected character) \(.{1,40}?\)\)|(unexpected token at) '[^]*/, '$1$2 0'],
];

const RULES = [...OF_DATABASES, ...OF_LIBRARIES];

export function withoutBoilerplate(message: string): string {
  return RULES.reduce((rest, [pattern, kept]) => rest.replace(pattern, kept), message).trim();
}
