import { Eraser } from 'lucide-react';
import type { ReactNode } from 'react';
import { eventHref } from '@/components/links/events';
import { Callout } from '@/components/ui/callout';
import { Copyable } from '@/components/ui/copy-button';
import { Link } from '@/components/ui/link';
import { formatBytes } from '@/domain/common/format';
import { describeGone } from '@/domain/destinations/body-gone';
import type { BodyGone } from '@/domain/destinations/replies';

interface Props {
  gone: BodyGone;
  sizeBytes: number;
  sha256?: string | null;
  sharedEventKey?: string | null;
  children?: ReactNode;
}

export function SharedEventNote({ eventKey }: { eventKey: string }): ReactNode {
  return (
    <p>
      Other destinations keep the{' '}
      <Link href={eventHref(eventKey)} className="link">
        event as it was received
      </Link>
      . Erase it there to remove it for all of them.
    </p>
  );
}

/** Stands where a body would. */
export function GoneNotice({
  gone,
  sizeBytes,
  sha256,
  sharedEventKey,
  children,
}: Props): ReactNode {
  return (
    <Callout icon={Eraser} title={describeGone(gone)}>
      <p>
        It had {formatBytes(sizeBytes)}. Its headers and error text went with it, and its hash and
        history stay. {children}
      </p>
      {sharedEventKey && <SharedEventNote eventKey={sharedEventKey} />}
      {sha256 && (
        <p>
          SHA-256 <Copyable value={sha256} label="Copy the hash" />
        </p>
      )}
    </Callout>
  );
}
