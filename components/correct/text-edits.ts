import { diffArrays } from 'diff';
import { forEachToken, scanJson } from '@/domain/json/scan';

/** The pieces from `start` up to `end` give way to `insert`. */
interface Edit {
  start: number;
  end: number;
  insert: string[];
}

/** Past this the edit is treated as one rewrite, which keeps typing quick. */
const MAX_EDIT_LENGTH = 2000;

function findEdits(before: string[], after: string[]): Edit[] {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDIT_LENGTH });
  if (!changes) return [{ start: 0, end: before.length, insert: after }];
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of changes) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const last = edits.at(-1)?.end === at ? edits.pop() : undefined;
      const insert = (last?.insert ?? []).concat(added ? value : []);
      edits.push({ start: last?.start ?? at, end, insert });
    }
    at = end;
  }
  return edits;
}

function applyEdits(pieces: string[], edits: Edit[]): string {
  let text = '';
  let at = 0;
  for (const { start, end, insert } of edits) {
    text += pieces.slice(at, start).join('') + insert.join('');
    at = end;
  }
  return text + pieces.slice(at).join('');
}

/** `gaps[n]` lies before token n, and the last one after them all. */
function splitJson(text: string): { tokens: string[]; gaps: string[] } {
  const tokens: string[] = [];
  const gaps: string[] = [];
  let done = 0;
  forEachToken(text, (token, start) => {
    tokens.push(token);
    gaps.push(text.slice(done, start));
    done = start + token.length;
  });
  return { tokens, gaps: [...gaps, text.slice(done)] };
}

/**
 * The JSON in `edited`, with the spacing of `stored`: a body can be edited laid out, and still change
 * only in the tokens that were edited. Null when `edited` is not JSON.
 */
export function keepLayout(stored: string, edited: string): string | null {
  if (!scanJson(edited)) return null;
  const { tokens, gaps } = splitJson(stored);
  const usualGap = new Map(
    [',', ':'].map((mark) => [mark, tokens.includes(mark) ? gaps[tokens.indexOf(mark) + 1] : '']),
  );
  const edits = findEdits(tokens, splitJson(edited).tokens).map(({ start, end, insert }) => {
    const swaps = insert.length === end - start;
    const gapBefore = (index: number): string | undefined =>
      swaps || (index === 0 && end > start)
        ? gaps[start + index]
        : usualGap.get(insert[index - 1] ?? tokens[start - 1] ?? '');
    return { start, end, insert: insert.map((token, index) => (gapBefore(index) ?? '') + token) };
  });
  // The first gap may hold a byte order mark, which has to stay in front whatever is edited.
  const pieces = tokens.map((token, index) => (index === 0 ? '' : gaps[index]) + token);
  return gaps[0] + applyEdits(pieces, edits).trimStart() + gaps.at(-1);
}

/** A string or a number is one piece, so that two edits never blend into a value nobody wrote. */
function splitWords(text: string): string[] {
  return text.match(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"|[\p{L}\p{N}_.+-]+|[^]/gu) ?? [];
}

/** Both edits of `base` in one text; null when they touch the same place in different ways. */
export function mergeEdits(base: string, mine: string, theirs: string): string | null {
  const pieces = splitWords(base);
  const both = [mine, theirs].flatMap((text) => findEdits(pieces, splitWords(text)));
  const edits = [...new Map(both.map((edit) => [JSON.stringify(edit), edit])).values()];
  edits.sort((a, b) => a.start - b.start);
  const clash = edits.some(({ start }, index) => start <= (edits[index - 1]?.end ?? -1));
  return clash ? null : applyEdits(pieces, edits);
}
