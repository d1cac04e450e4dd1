import { formatNumber, plural } from '../common/format';
import { toStorable } from '../common/input';
import { readLines, readMembers, splitTrace } from './chain';
import type { Frame } from './runtimes/exception';

/** Frames are looked for in this much of a text, taken from its two ends. */
const MAX_READ_LENGTH = 262_144;
/** How many frames of each exception stay, at each try: of the libraries', and of the application's. */
const KEPT_FRAMES = [
  [12, 60],
  [4, 20],
  [1, 4],
  [0, 1],
] as const;
const START_SHARE = 0.4;
const ROOM_FOR_NOTICE = 48;
const LONGEST_WORD = 200;
const FRAMES_CUT = /^\s*\[… ([\d,]+) frames? cut …\]$/;
const CHARACTERS_CUT = /\n\[… ([\d,]+) characters cut …\]\n/g;
/** What Node prints of the objects that hang on an aggregate's errors. */
const NESTED_PROPERTIES = /(?:\n {8}(?! *(?:at |\[cause\]|\[errors\]|\[?\w*Error\b)).*){8,}/g;

function toCount(digits: string | undefined): number {
  return Number(digits?.replaceAll(',', '') ?? 0);
}

/** Cuts between words, so that nothing is left in half that a mask would have known whole. */
function cutMiddle(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const room = maxLength - ROOM_FOR_NOTICE;
  let start = text.slice(0, Math.floor(room * START_SHARE));
  let end = text.slice(start.length - room);
  const lastWord = start.slice(-LONGEST_WORD).search(/\s\S*$/);
  if (lastWord !== -1) start = start.slice(0, lastWord - LONGEST_WORD);
  end = end.slice(end.slice(0, LONGEST_WORD).search(/\s/) + 1);
  const middle = text.slice(start.length, -end.length);
  const count = [...middle.matchAll(CHARACTERS_CUT)].reduce(
    (sum, [notice, digits]) => sum + toCount(digits) - notice.length,
    middle.length,
  );
  return `${start}\n[… ${formatNumber(count)} characters cut …]\n${end}`;
}

function withoutFrames(lines: string[], frames: Frame[]): string {
  const frameAt = new Map(frames.map((frame) => [frame.line, frame]));
  const kept = [];
  let count = 0;
  for (let line = 0; line <= lines.length; line += 1) {
    const text = lines[line];
    const lineCount = frameAt.get(line)?.lineCount ?? 0;
    const cutBefore = toCount(FRAMES_CUT.exec(text ?? '')?.[1]);
    if (lineCount > 0 || cutBefore > 0) {
      count += cutBefore || 1;
      line += Math.max(lineCount - 1, 0);
      continue;
    }
    if (count > 0) kept.push(`[… ${plural(count, 'frame')} cut …]`);
    if (text !== undefined) kept.push(text);
    count = 0;
  }
  return kept.join('\n');
}

function cutFrames(text: string, maxLength: number): string {
  const lines = splitTrace(text);
  const chain = [...readLines(lines), ...readMembers(lines).flat()];
  if (chain.every(({ frames }) => frames.length === 0)) return text;
  let shorter = text;
  for (const [ofLibraries, ofApplication] of KEPT_FRAMES) {
    const spare = chain.flatMap(({ frames }) => [
      ...frames.filter(({ isLibrary }) => isLibrary).slice(ofLibraries),
      ...frames.filter(({ isLibrary }) => !isLibrary).slice(ofApplication),
    ]);
    shorter = withoutFrames(lines, spare);
    if (shorter.length <= maxLength) return shorter;
  }
  // To lose the middle of an aggregate would be to lose one of its errors.
  return shorter.includes('[errors]: [')
    ? shorter.replace(
        NESTED_PROPERTIES,
        (cut) => `\n[… ${formatNumber(cut.length)} characters cut …]`,
      )
    : shorter;
}

/**
 * Error text that can be stored. A long trace loses frames, the libraries' first, so that every exception stays.
 * Other text loses its middle. Each cut is marked.
 */
export function shortenError(text: string, maxLength: number): string {
  const shorter =
    text.length > maxLength ? cutFrames(cutMiddle(text, MAX_READ_LENGTH), maxLength) : text;
  return toStorable(cutMiddle(shorter, maxLength), maxLength);
}
