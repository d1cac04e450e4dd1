import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { Description } from '@/components/ui/description-list';
import type { DeadLetterDetail } from '@/domain/triage/replies';

export function TraceLinks({ links }: { links: DeadLetterDetail['traceLinks'] }): ReactNode {
  if (links.length === 0) return null;
  return (
    <Description term="Look up">
      <span className="flex flex-wrap gap-x-4 gap-y-1">
        {links.map(({ name, url }) => (
          <a
            key={name + url}
            href={url}
            target="_blank"
            rel="noreferrer"
            className="link inline-flex items-center gap-1"
          >
            {name}
            <ExternalLink aria-hidden className="size-3 shrink-0" />
          </a>
        ))}
      </span>
    </Description>
  );
}
