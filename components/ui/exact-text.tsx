import type { ReactNode } from 'react';
import { splitInvisible, toCodePoint, type TextPiece } from '@/domain/common/invisible';

/** The label is generated content, so it is not copied. A direction that is set in an inline block ends with it. */
const LABELLED =
  'before:mx-px before:rounded-xs before:border before:border-warning before:px-0.5 before:font-mono before:text-[0.625rem] before:font-medium before:text-warning before:content-[attr(data-label)]';

function draw(piece: TextPiece, key: number): ReactNode {
  const { text } = piece;
  switch (piece.kind) {
    case 'plain':
      return text;
    case 'right_to_left':
      return <bdi key={key}>{text}</bdi>;
    case 'invisible':
      return (
        <span
          key={key}
          data-label={piece.name}
          title={`Invisible: ${[...new Set(text)].map(toCodePoint).join(' ')}`}
          className={`inline-block indent-0 text-[0px] leading-none whitespace-pre ${LABELLED}`}
        >
          {text}
        </span>
      );
    case 'rest':
      return (
        <span key={key} data-label="Too many to mark from here on" className={`block ${LABELLED}`}>
          {text}
        </span>
      );
  }
}

/**
 * Text that a sender or a receiver wrote. What cannot be seen is labelled, nothing in it can reorder
 * its neighbours, and selecting it still copies the very same characters.
 */
export function ExactText({ children }: { children: string | null | undefined }): ReactNode {
  return children && splitInvisible(children).map(draw);
}
