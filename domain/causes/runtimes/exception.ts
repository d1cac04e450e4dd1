export interface Frame {
  /** As it was printed. */
  text: string;
  /** Its function or file, in a few characters that a new build does not change. */
  place: string | null;
  /** It belongs to the runtime or a dependency, and not to the application. */
  isLibrary: boolean;
  /** Where it is among the lines of the text, and how many of them it takes. */
  line: number;
  lineCount: number;
}

export interface Exception {
  type: string | null;
  message: string;
  /** The one that threw comes first. */
  frames: Frame[];
  /** It was being handled when the one before it was raised, and need not have caused that. */
  isContext?: boolean;
  /** Its runtime prints a cause and what was merely being handled alike. */
  mayBeContext?: boolean;
}

/** Gives the outermost exception first and the root cause last, or null for another runtime's text. */
export type ChainReader = (lines: string[]) => Exception[] | null;

type Heading = Pick<Exception, 'type' | 'message'>;

const NAME = String.raw`[A-Za-z_][\w$]{0,120}(?:(?:\.|::|\\|\+)[A-Za-z_][\w$]{0,120}){0,16}`;
const ANNOUNCEMENT = String.raw`(?:Uncaught |Unhandled [Ee]xception[.:] |Exception in thread "[^"]{0,200}" )?`;
const GENERICS = String.raw`(?:\x60\d\[[^\]]{0,300}\]{1,2})?`;
/** .NET's result code, and Node's error code. */
const CODES = String.raw`(?: \((?:0x[\dA-F]{1,8}|-?\d{1,10})(?:, \w{1,12})?\))?(?: \[(\w{1,60})\])?`;
const HEADING = new RegExp(
  String.raw`^${ANNOUNCEMENT}(${NAME})${GENERICS}${CODES}(?::\s+|(?<=Exception)(?:;| :) |:?$)`,
);
/** As Python's `repr` gives it. */
const CALL = new RegExp(String.raw`^(${NAME})\(([^]*)\)$`);
const TYPE_NAME = /(?:[Ee]rror|ERROR|Exception|Fault|Timeout)$|(?:\.|::|\\)[A-Z][\w$]*$/;
/** After a logger's time, level and words. */
const TYPE_IN_LINE = /(?<=\s)(?:\w{1,60}\.){1,12}[A-Z]\w{0,80}(?:Exception|Error)(?=:| \(0x|$)/;

/** Splits `Type: message`. Unless the type `isCertain` to be there, it must look like one. */
export function readHeading(text: string, isCertain = false): Heading {
  const [whole = '', type, code] = HEADING.exec(text) ?? [];
  if (type && (isCertain || code || TYPE_NAME.test(type))) {
    const message = text.slice(whole.length).trim();
    if (code?.endsWith('Error')) return { type: code, message };
    return { type, message: code && !message.includes(code) ? `${code} ${message}` : message };
  }
  const [, called, message = ''] = CALL.exec(text) ?? [];
  return called && /(Error|Exception)$/.test(called)
    ? { type: called, message }
    : { type: null, message: text.trim() };
}

/** The same for the lines above a stack, of which the first may be a logger's or a line of source. */
export function findHeading(lines: string[]): Heading {
  const from = (line: number, column = 0): Heading =>
    readHeading(lines.slice(line).join('\n').slice(column).trim());
  const first = lines.findIndex((line) => readHeading(line).type !== null);
  if (first !== -1) return withFirstLine(lines.slice(first));
  const logged = lines.findIndex((line) => TYPE_IN_LINE.test(line));
  return logged === -1 ? from(0) : from(logged, lines[logged]?.search(TYPE_IN_LINE));
}

/** A type that stands alone on its line is still the type of the lines below. */
export function withFirstLine([first = '', ...rest]: string[], isCertain = false): Heading {
  const { type, message } = readHeading(first.trim(), isCertain);
  return { type, message: [message, ...rest].join('\n').trim() };
}

export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}
