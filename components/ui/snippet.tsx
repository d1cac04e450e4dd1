import type { ReactNode } from 'react';
import { CopyButton } from './copy-button';

/** Quotes text for a POSIX shell. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** A command or a secret, shown whole, with its copy button. */
export function Snippet({ text, label }: { text: string; label: string }): ReactNode {
  return (
    <div className="flex items-start gap-2 rounded-md border bg-sunken py-1.5 pr-1.5 pl-3">
      <pre className="min-w-0 flex-1 py-1.25 font-mono text-xs wrap-anywhere whitespace-pre-wrap">
        {text}
      </pre>
      <CopyButton value={text} label={label} />
    </div>
  );
}
