import { isScalar, visit, type Document, type ErrorCode, type YAMLError } from 'yaml';

export interface Fault {
  offset: number;
  cause: string;
}

const QUOTE = 'If it is text, put it in quotes.';
const NO_BREAK = 'This line has a no-break space, as text from a web page may. Use plain ones.';
const BLANK =
  'This field has no value. To clear it, write null. A value that starts with # needs quotes.';
const INDENT = 'Check the indentation here and in the line above';

/** The parser's own messages can repeat a value, which may be a secret. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'This line is indented with a tab. Use spaces.',
  BAD_INDENT: `${INDENT}: the fields of an entry start in one column, and a [ or { must be closed.`,
  BLOCK_AS_IMPLICIT_KEY:
    'The value holds a colon and a space, and so needs quotes, or the next line is indented too far.',
  MULTILINE_IMPLICIT_KEY:
    'A colon and a space are missing after the name, or the indentation is wrong.',
  MULTIPLE_DOCS: 'A second document starts here. Remove the --- and give each section once.',
  BAD_DQ_ESCAPE: 'A backslash in double quotes starts an escape. Use single quotes.',
  BAD_SCALAR_START: `YAML reserves the first character of this value. ${QUOTE}`,
  TAG_RESOLVE_FAILED: `The value starts with !, which makes it a tag that is not known. ${QUOTE}`,
};

function findScalar(document: Document, isIt: (range: number[]) => boolean): Fault | undefined {
  let found: Fault | undefined;
  visit(document, (_key, node) => {
    if (isScalar(node) && node.range && isIt(node.range))
      found = { offset: node.range[0], cause: String(node.value) };
  });
  return found;
}

function explain(document: Document, text: string, { code, pos, message }: YAMLError): Fault {
  const [offset] = pos;
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
  if (line.includes('\u00A0')) return { offset, cause: NO_BREAK };
  if (line.startsWith('```'))
    return { offset, cause: 'Remove the Markdown fence around the YAML.' };
  if (code === 'DUPLICATE_KEY') {
    const key = findScalar(document, ([start]) => start === offset)?.cause;
    return {
      offset,
      cause: `“${key}” is given twice. If a new entry starts here, it needs a dash.`,
    };
  }
  // The parser notices where the text ends, which may be many lines on.
  if (/closing .quote/.test(message)) {
    const opened = findScalar(document, ([start = 0, end = 0]) => start < offset && offset <= end);
    return { offset: opened?.offset ?? offset, cause: 'A quote is opened here and not closed.' };
  }
  if (text.startsWith('${', offset - 1))
    return { offset, cause: 'Between [ ] or { }, put ${NAME} in quotes.' };
  return { offset, cause: CAUSES[code] ?? `YAML cannot be read here. ${INDENT}, and the quotes.` };
}

/** What parses, and would not mean what it seems to. */
function findMisreading(document: Document): Fault | undefined {
  let fault: Fault | undefined;
  let blank: Fault | undefined;
  const anchors = new Set<string>();
  visit(document, {
    Value(_key, node) {
      if (node.anchor) anchors.add(node.anchor);
    },
    // YAML makes null of it, which clears a setting. A section may be left empty.
    Pair(_key, { key, value }, path) {
      const isBlank = value === null || (isScalar(value) && value.value === null && !value.source);
      if (isBlank && isScalar(key) && path.at(-1) !== document.contents)
        blank ??= { offset: key.range?.[0] ?? 0, cause: BLANK };
    },
    Alias(_key, { source, range }) {
      const cause = `The value starts with *, and no anchor above has that name. ${QUOTE}`;
      if (!anchors.has(source)) fault ??= { offset: range?.[0] ?? 0, cause };
    },
    Scalar(key, { value, range, anchor }) {
      const offset = range?.[0] ?? 0;
      if (anchor) anchors.add(anchor);
      if (key === 'key' && String(value).startsWith('\u00A0'))
        fault ??= { offset, cause: NO_BREAK };
      // JSON would make null of it, which clears a setting.
      if (typeof value === 'number' && !Number.isFinite(value))
        fault ??= { offset, cause: 'This is not a finite number. For no limit, write null.' };
    },
  });
  return fault ?? blank;
}

/** The first thing that is wrong with the YAML itself. */
export function findFault(document: Document, text: string): Fault | undefined {
  // A warning is an unknown tag, which would otherwise pass as text.
  const [error] = [...document.errors, ...document.warnings];
  return error ? explain(document, text, error) : findMisreading(document);
}
