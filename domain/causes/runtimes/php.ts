import { fileName, withFirstLine, type ChainReader, type Exception, type Frame } from './exception';

const FRAME = /^#\d+ (?:(.{1,400}?)\(\d+\): |\[internal function\]|\{main\})/;
const THROWN_AT = / in ((?:\/|\w:\\|phar:)\S{1,400}?|\S{1,200}\.php)(?::| on line )\d+$/;
const ANNOUNCEMENT = /^.{0,80}?Fatal error: +(?:Uncaught )?/;

function toFrame(text: string, file: string | undefined, line: number, lineCount: number): Frame {
  const isLibrary = !file || /[\\/]vendor[\\/]/.test(file);
  return { text, place: file ? fileName(file) : null, isLibrary, line, lineCount };
}

/** PHP prints the root cause first, and each exception that wraps it after `Next`. */
export const readPhp: ChainReader = (lines) => {
  const isPhp = (line: string): boolean =>
    FRAME.test(line) || (line.includes('.php') && THROWN_AT.test(line));
  if (!lines.some(isPhp)) return null;
  let part = { said: [] as string[], frames: [] as Frame[] };
  const parts = [part];
  for (const [line, text] of lines.entries()) {
    const frame = FRAME.exec(text);
    if (text.startsWith('Next ')) parts.unshift((part = { said: [], frames: [] }));
    if (frame) part.frames.push(toFrame(text, frame[1], line, 1));
    else if (part.frames.length === 0 && text !== 'Stack trace:') {
      const thrown = THROWN_AT.exec(text);
      part.said.push(
        text
          .slice(0, thrown?.index)
          .replace(/^Next /, '')
          .replace(ANNOUNCEMENT, ''),
      );
      if (thrown) part.frames.push(toFrame(thrown[0].slice(' in '.length), thrown[1], line, 0));
    }
  }
  return parts.map(({ said, frames }): Exception => {
    const { type, message } = withFirstLine(said, /^\S+(: |$)/.test(said[0] ?? ''));
    return {
      type,
      message: message.replace(/, called in \S+ on line \d+(?: and defined)?/, ''),
      frames,
      mayBeContext: true,
    };
  });
};
