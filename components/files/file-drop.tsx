import clsx from 'clsx';
import { FileText, FileUp } from 'lucide-react';
import { useEffectEvent, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { Card, Section } from '@/components/ui/section';
import { EmptyState } from '@/components/ui/states';
import type { Permission } from '@/domain/access/replies';
import { formatBytes } from '@/domain/common/format';
import { FORMAT_NAMES } from '@/domain/files/import-words';
import type { FileFormat } from '@/domain/files/open-file';

interface FileDropProps {
  permission: Permission;
  onFile: (file: File) => void;
}

export function FileDrop({ permission, onFile }: FileDropProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [isOver, setIsOver] = useState(false);

  function take(files: FileList | null | undefined): void {
    if (files?.[0] && permission.allowed) onFile(files[0]);
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    event.preventDefault();
    setIsOver(event.type === 'dragover' && permission.allowed);
    if (event.type === 'drop') take(event.dataTransfer?.files);
  });

  // The whole window takes the file: a browser would open one that missed the box, in place of Nixie.
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      window.addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  const choose = (
    <Button variant="primary" permission={permission} onClick={() => input.current?.click()}>
      Choose a file
    </Button>
  );
  return (
    <>
      <div
        className={clsx(
          'rounded-lg border border-dashed',
          isOver ? 'border-accent bg-hover' : 'border-control',
        )}
      >
        <EmptyState icon={FileUp} title="Drop a file of dead letters here" action={choose}>
          You see a preview before anything is stored.
        </EmptyState>
        <input
          ref={input}
          type="file"
          hidden
          aria-label="File"
          onChange={(event) => take(event.target.files)}
        />
      </div>
      <Section title="What it can be">
        <DescriptionList>
          <Description term="CSV">
            A header row, and a column for the event’s id. You can say which column is which.
          </Description>
          <Description term="JSON">
            Reports as the API takes them, or any objects, one to a line or in an array.
          </Description>
          <Description term="A dump">
            From <code>aws sqs receive-message</code>, RabbitMQ’s management API,{' '}
            <code>kcat -J</code>, Service Bus, Sidekiq or Laravel’s <code>failed_jobs</code>.
          </Description>
          <Description term="An export">From any Nixie, if nothing in it is masked.</Description>
        </DescriptionList>
      </Section>
    </>
  );
}

interface ChosenFileProps {
  file: File;
  format: FileFormat | undefined;
  children: ReactNode;
}

export function ChosenFile({ file, format, children }: ChosenFileProps): ReactNode {
  return (
    <Card className="flex flex-wrap items-center gap-x-3 gap-y-2 py-3">
      <FileText aria-hidden className="size-4 shrink-0 text-ink-faint" />
      <p className="min-w-0 font-medium wrap-anywhere">{file.name}</p>
      <span className="text-ink-faint">{formatBytes(file.size)}</span>
      {format && <Badge>{FORMAT_NAMES[format]}</Badge>}
      <div className="ml-auto flex flex-wrap gap-2">{children}</div>
    </Card>
  );
}
