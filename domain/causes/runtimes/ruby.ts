import { fileName, withFirstLine, type ChainReader, type Exception, type Frame } from './exception';

/** A line that goes on after its frame is an exception's first, as `full_message` prints it. */
const FRAME =
  /^\s*(?:from )?([^\s:][^:]{0,400}|<internal:[^>]{1,100}>):\d+:in [`']([^']{1,200})'(?:: (.*))?$/;
const LIBRARY = /\/gems\/|\/lib\/ruby\/|\/vendor\/|^<internal:/;
const TYPE_AT_END = / \(([A-Z]\w{0,80}(?:::[A-Z]\w{0,80}){0,8})\)$/;
/** Suggestions, and the source line that is drawn above a row of carets. */
export const RUBY_HINTS = /\n(?:Did you mean\?|\n.*\n\s*\^+)[^]*/;

interface Part {
  said: string[];
  frames: Frame[];
}

/** Ruby puts the type after the message's first line. Job libraries put it in front. */
function toException({ said, frames }: Part): Exception {
  const typed = frames[0]?.lineCount === 0 ? said.findIndex((line) => TYPE_AT_END.test(line)) : -1;
  const line = said[typed];
  const { type, message } =
    line === undefined
      ? withFirstLine(said)
      : {
          type: TYPE_AT_END.exec(line)?.[1] ?? null,
          message: said.with(typed, line.replace(TYPE_AT_END, '')).join('\n'),
        };
  return { type, message: message.replace(RUBY_HINTS, '').trim(), frames, mayBeContext: true };
}

export const readRuby: ChainReader = (lines) => {
  if (!lines.some((line) => FRAME.test(line))) return null;
  const parts: Part[] = [];
  let isMessage = true;
  for (const [line, text] of lines.entries()) {
    const [isFrame, file = '', method = '', said] = FRAME.exec(text) ?? [];
    const cause = /^Caused by:? ?(.*)/.exec(text)?.[1];
    if (said !== undefined || cause !== undefined || parts.length === 0) {
      parts.push({ said: [said ?? cause ?? (isFrame ? '' : text)], frames: [] });
      isMessage = true;
    } else if (isFrame || /^\s*(\.\.\. \d+ |\[… )/.test(text)) isMessage = false;
    else if (isMessage) parts.at(-1)?.said.push(text);
    if (!isFrame) continue;
    const name = method.replace(/^(?:(?:block|rescue|ensure)(?: \(\d+ levels\))? in )+/, '');
    parts.at(-1)?.frames.push({
      text: said === undefined ? text.trim() : text.slice(0, -said.length - 2),
      // `[]`, `+` and the like are the runtime's own, though they are given their caller's file.
      place: name.startsWith('<') ? fileName(file) : /\w[?!=]?$/.test(name) ? name : null,
      isLibrary: LIBRARY.test(file),
      line,
      lineCount: said === undefined ? 1 : 0,
    });
  }
  return parts.map(toException);
};
