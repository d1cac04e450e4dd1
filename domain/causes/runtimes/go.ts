import type { ChainReader, Exception, Frame } from './exception';

const FILE = /^\s+(\S{1,400}\.(?:go|s)):\d+(?: \+0x[\da-f]+)?/;
const LIBRARY =
  /\/pkg\/mod\/|\/vendor\/|\/go(?:lang)?(?:-?[\d.]+)?\/src\/(?![^/]+\.[^/]+\/)|^_?testmain/;
const RUNTIME = /^(?:runtime[./]|panic\(|created by )/;

/** `Type.Method` or `Function`, less its package, its arguments and the number of a closure. */
function placeOf(call: string): string {
  const name = call.replace(/\([^()]*\)$/, '').replace(/[(*)]|\.func[\d.]+$|\[\.\.\.\]/g, '');
  return name.slice(name.lastIndexOf('/') + 1).replace(/^[^.]*\./, '');
}

/** A panic, or an error that is printed with its stack. Go's wrapped errors are one line, root cause last. */
export const readGo: ChainReader = (lines) => {
  const first = lines.findIndex((line) => FILE.test(line));
  const isPanic = lines.some((line) => /^(panic|fatal error): /.test(line));
  if (first === -1 && !isPanic) return null;
  const frames: Frame[] = [];
  for (const [index, text] of lines.entries()) {
    const file = FILE.exec(text)?.[1];
    const call = lines[index - 1] ?? '';
    // Only the first goroutine failed.
    if (frames.length > 0 && text.startsWith('goroutine ')) break;
    if (!file) continue;
    frames.push({
      text: `${call}\n  ${text.trim()}`,
      place: placeOf(call),
      isLibrary: LIBRARY.test(file) || RUNTIME.test(call),
      line: index - 1,
      lineCount: 2,
    });
  }
  // What lies above the panic only recovered from it.
  const panicked = frames.findLastIndex(({ text }) => /^(?:panic\(|runtime\.gopanic)/.test(text));
  for (const frame of frames.slice(0, panicked + 1)) frame.isLibrary = true;
  const said = lines
    .slice(0, first === -1 ? undefined : Math.max(first - 1, 0))
    .filter((line) => !/^(goroutine \d|\[signal |\s+panic: |exit status)/.test(line))
    .join('\n');
  const [announcement = '', type = null] = /^(?:[^]*\n)?(panic|fatal error): /.exec(said) ?? [];
  const message = said.slice(announcement.length).replace(' [recovered]', '').trim();
  return [{ type, message, frames } satisfies Exception];
};
