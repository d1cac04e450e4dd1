import type { ReactNode } from 'react';
import { ExactText } from '@/components/ui/exact-text';
import { MASK } from '@/domain/masking/policy';
import { forEachUnfolded, UNFOLDED_LABEL } from '@/domain/payloads/unfold';

const BYTES_PER_LINE = 16;
/** Beyond this, one element for each value costs more than colour is worth. */
const MAX_COLOURED_LENGTH = 100_000;

export function toHexDump(bytes: Uint8Array): string {
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; at += BYTES_PER_LINE) {
    const row = [...bytes.subarray(at, at + BYTES_PER_LINE)];
    const hex = row.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
    const text = row.map((byte) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.'));
    lines.push(
      `${at.toString(16).padStart(4, '0')}  ${hex.padEnd(BYTES_PER_LINE * 3)} ${text.join('')}`,
    );
  }
  return lines.join('\n');
}

function colourOf(token: string, next: string): string | undefined {
  if (next === ':') return 'text-ink-muted';
  if (token === `"${MASK}"`) return 'rounded-xs bg-hover text-ink-faint';
  if (token.startsWith('"')) return 'text-success';
  return /^[\w-]/.test(token) ? 'text-accent' : undefined;
}

/** Colours laid-out JSON from its tokens, so that every value reads exactly as it was written. */
export function ColouredJson({ text }: { text: string }): ReactNode {
  if (text.length > MAX_COLOURED_LENGTH) return <ExactText>{text}</ExactText>;
  const parts: ReactNode[] = [];
  let done = 0;
  forEachUnfolded(text, (token, start, inner) => {
    const colour = colourOf(token, text.charAt(start + token.length));
    if (!colour) return;
    parts.push(
      text.slice(done, start),
      inner === null ? (
        <span key={start} className={colour}>
          <ExactText>{token}</ExactText>
        </span>
      ) : (
        <span key={start}>
          <span className="rounded-xs border px-1 font-sans text-ink-faint select-none">
            {UNFOLDED_LABEL}
          </span>{' '}
          <ColouredJson text={inner} />
        </span>
      ),
    );
    done = start + token.length;
  });
  return [...parts, text.slice(done)];
}
