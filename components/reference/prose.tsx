import type { ReactNode } from 'react';

/** The description's text, whose only Markdown is `code`. */
export function Prose({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, n) =>
    n % 2 === 0 ? (
      part
    ) : (
      <code key={n} className="font-mono text-xs text-ink">
        {part}
      </code>
    ),
  );
}

export function Paragraphs({ text }: { text: string }): ReactNode {
  return text.split('\n\n').map((paragraph) => (
    <p key={paragraph} className="wrap-anywhere text-ink-muted">
      <Prose text={paragraph} />
    </p>
  ));
}
