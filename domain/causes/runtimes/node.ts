import { fileName, findHeading, type ChainReader, type Exception } from './exception';
import { readStack, type StackSyntax } from './stack';

const FRAME =
  /^\s+at (?:async )?(?:(?:new )?(\S{1,200})(?: \[as \S{1,80}\])? \(([^()]{1,400}|eval at .{1,400})\)|([^\s()]{1,400}:\d+:\d+))(?: \{|,)?$/;
const LIBRARY = /node_modules|^node:|^internal\/|^<anonymous>|^native|^index \d/;

const OPENING = /^\s*\[(?=\w*Error(?:: | \[\w+\]|\]))/;
const CLOSING = /\](?: \{|,)?$/;

/** `util.inspect` puts an error that has no stack in brackets, and its properties after them. */
function withoutBrackets(said: string[]): string[] {
  const first = said.findIndex((line) => OPENING.test(line));
  const last = said.findIndex((line, index) => index >= first && CLOSING.test(line));
  if (first === -1 || last === -1) return said;
  const inner = said.slice(first, last + 1).join('\n');
  return inner.replace(OPENING, '').replace(CLOSING, '').split('\n');
}

const NODE: StackSyntax = {
  readFrame(line) {
    const [isFrame, name, within, alone] = FRAME.exec(line) ?? [];
    if (!isFrame) return null;
    const file = within ?? alone ?? '';
    const isNamed = name !== undefined && !name.endsWith('<anonymous>');
    return {
      place: isNamed ? name.replace(/^(Object|Module)\./, '') : fileName(file).replace(/:.*/, ''),
      isLibrary: LIBRARY.test(file),
    };
  },
  cause:
    /^\s*(?:\[cause\]: (?!\[(?:Error|Object)\]|\[Circular|\{\}|undefined)|Caused by: |(?:cause|parent): (?=\[?\w*[Ee]rror\b))/,
  endOfMessage: /^\s*(?:errno|code|syscall): /,
  unwrap: withoutBrackets,
};

/** Takes off `util.inspect`'s marks on circular objects, and makes an aggregate's first error its cause. */
function withoutInspection(lines: string[]): string[] {
  return lines.map((line, index) => {
    const isFirstOfList = /^\s*\[errors\]: \[$/.test(lines[index - 1] ?? '');
    const bare = line.replace(/<ref \*\d+> /, '');
    return isFirstOfList ? `[cause]: ${bare.trim()}` : bare;
  });
}

/** A library's error that repeats its `cause` reads as its `stack` does, which leaves the cause out. */
function isEcho({ message, frames }: Exception, wrapper: Exception | undefined): boolean {
  return (
    message === wrapper?.message &&
    wrapper.frames[0]?.isLibrary === true &&
    frames.every(({ isLibrary }) => isLibrary)
  );
}

export const readNode: ChainReader = (lines) => {
  const bare = withoutInspection(lines);
  const isBracketed = OPENING.test(bare[0] ?? '');
  if (!isBracketed && !bare.some((line) => FRAME.test(line) || NODE.cause.test(line))) return null;
  const chain = readStack(bare, NODE);
  if (!chain) return isBracketed ? [{ ...findHeading(withoutBrackets(bare)), frames: [] }] : null;
  if (bare.some((line) => line.startsWith('Caused by: '))) return chain;
  return chain.filter((one, index) => !isEcho(one, chain[index - 1]));
};
