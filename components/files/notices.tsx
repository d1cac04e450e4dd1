import type { ReactNode } from 'react';
import { Callout } from '@/components/ui/callout';

/** The reader's messages name the command's options, for which the page has fields. */
export function withoutFlags(message: string): string {
  return message.replace(/ \(--[^)]*\)/g, '');
}

export function Warnings({ warnings }: { warnings: string[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Callout tone="warning">
      {warnings.map((warning) => (
        <p key={warning}>{withoutFlags(warning)}</p>
      ))}
    </Callout>
  );
}
