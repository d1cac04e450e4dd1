import { splitMembers } from './members';
import { readDotnet } from './runtimes/dotnet';
import { readHeading, type ChainReader, type Exception } from './runtimes/exception';
import { readGo } from './runtimes/go';
import { readJava } from './runtimes/java';
import { readNode } from './runtimes/node';
import { readPhp } from './runtimes/php';
import { readPython } from './runtimes/python';
import { readRuby } from './runtimes/ruby';

/** Those whose frames are the easiest to mistake for another's come last. */
const READERS: ChainReader[] = [
  readPython,
  readJava,
  readRuby,
  readPhp,
  readGo,
  readNode,
  readDotnet,
];

/** A longer chain loses its middle. */
const MAX_EXCEPTIONS = 32;

const ESCAPED_STACK = /\\n(?:\\t| {2,})(?:at |File |from )|\\nStack trace:/;
const ESCAPES: Record<string, string> = { n: '\n', r: '', t: '\t' };
/** Where a line began, before a log or a header took the line breaks out. */
const LOST_BREAK = /[ \t]{1,8}(?=at [\w$.<>/`]{3,300}\(|Caused by: |\.\.\. \d+ (?:more|common))/g;

/** The stack of an error that was written as JSON, as loggers and Lambda do. */
function findStackInJson(text: string): string | undefined {
  if (!text.startsWith('{') || !/"(stack|stack_?trace|trace)"/i.test(text)) return undefined;
  try {
    const outer = JSON.parse(text) as Record<string, unknown>;
    const error = { ...outer, ...Object(outer.error ?? outer.err) } as Record<string, unknown>;
    const stack = error.stack ?? error.trace ?? error.stacktrace ?? error.stack_trace;
    const said = [outer.msg ?? outer.message, outer.error ?? outer.err];
    // Go's loggers give only the frames as the stack.
    if (typeof stack === 'string' && /^\S+\n\t\S+\.go:\d/.test(stack))
      return `${said.filter((part) => typeof part === 'string').join(': ')}\n${stack}`;
    return [stack].flat().every((line) => typeof line === 'string')
      ? [stack].flat().join('\n')
      : undefined;
  } catch {
    return undefined;
  }
}

/** The lines as the runtime printed them. */
export function splitTrace(text: string): string[] {
  const stack = findStackInJson(text);
  let printed = stack?.includes('\n') ? stack : text;
  if (!printed.includes('\n')) {
    printed = ESCAPED_STACK.test(printed)
      ? printed.replace(/\\([nrt"\\])/g, (_, letter: string) => ESCAPES[letter] ?? letter)
      : printed.replace(LOST_BREAK, '\n').replace(/(?<=\)|more)\s{1,8}(?=Suppressed: )/g, '\n\t');
  }
  if (!printed.includes('Caused by: '))
    printed = printed.replaceAll('; nested exception is ', '\nCaused by: ');
  return printed.replace(/(?<=\S) ---> (?=[\w(])/g, '\n ---> ').split(/\r?\n/);
}

/** An exception that was made from another has that one's type and message for its message. */
function unwrapMessage(exception: Exception, depth = 0): Exception[] {
  const inner = exception.type && depth < 4 ? readHeading(exception.message) : null;
  if (!inner?.type || !/\w(Error|Exception)$|::/.test(inner.type)) return [exception];
  return [{ ...exception, frames: [] }, ...unwrapMessage({ ...exception, ...inner }, depth + 1)];
}

/** An error's exceptions, the outermost first and the root cause last. Any other text is one with no type. */
export function readLines(lines: string[]): Exception[] {
  let chain: Exception[] | null = null;
  const mayHaveFrames =
    lines.length > 1 || /\.php|\.rb:|^panic: |^\[\w*Error\b/.test(lines[0] ?? '');
  const { own } = splitMembers(lines);
  if (mayHaveFrames) for (const read of READERS) chain ??= read(own);
  chain ??= [{ ...readHeading(lines.join('\n').trim()), frames: [] }];
  const said = chain.filter(({ type, message, frames }) => type || message || frames.length > 0);
  said.splice(MAX_EXCEPTIONS / 2, said.length - MAX_EXCEPTIONS);
  return said.flatMap((one) => (one === said.at(-1) ? unwrapMessage(one) : one));
}

/** The chain of each error that was aggregated or suppressed. */
export function readMembers(lines: string[]): Exception[][] {
  return splitMembers(lines).members.map((member) =>
    readLines(member.lines).map((exception) => ({
      ...exception,
      frames: exception.frames.map((frame) => ({ ...frame, line: frame.line + member.from })),
    })),
  );
}
