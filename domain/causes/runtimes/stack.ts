import { findHeading, withFirstLine, type Exception, type Frame } from './exception';

/** How a runtime prints an exception above its frames, and each cause below the one that it caused. */
export interface StackSyntax {
  readFrame(line: string): Pick<Frame, 'place' | 'isLibrary'> | null;
  /** What comes before a cause's type. */
  cause: RegExp;
  /** The frames below such a line belong to the exception one level out. */
  outerAgain?: RegExp;
  /** Such a line is no part of a message, nor are those below it. */
  endOfMessage?: RegExp;
  /** Takes off what was printed around an exception's type and message. */
  unwrap?(said: string[]): string[];
}

const LEFT_OUT = /^\s*(\.\.\. \d+ |\[… )/;

export function readStack(lines: string[], syntax: StackSyntax): Exception[] | null {
  let current = { said: [] as string[], frames: [] as Frame[] };
  const parts = [current];
  let isMessage = true;
  for (const [line, text] of lines.entries()) {
    const cause = syntax.cause.exec(text);
    const frame = cause ? null : syntax.readFrame(text);
    if (cause) {
      parts.push((current = { said: [text.slice(cause[0].length)], frames: [] }));
      isMessage = true;
    } else if (frame) {
      current.frames.push({ ...frame, text: text.trim(), line, lineCount: 1 });
      isMessage = false;
    } else if (syntax.outerAgain?.test(text)) {
      current = parts[parts.lastIndexOf(current) - 1] ?? current;
      isMessage = false;
    } else if (LEFT_OUT.test(text) || syntax.endOfMessage?.test(text)) isMessage = false;
    else if (isMessage) current.said.push(text);
  }
  if (parts.length === 1 && current.frames.length === 0) return null;
  return parts.map(({ said, frames }, index) => ({
    ...(index === 0 ? findHeading : withFirstLine)(syntax.unwrap?.(said) ?? said),
    frames,
  }));
}
