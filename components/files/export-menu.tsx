import { useMutation } from '@tanstack/react-query';
import { Download, FileJson, FileSpreadsheet } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '@/components/api/client';
import type { Selection } from '@/components/api/selection';
import { Button } from '@/components/ui/button';
import { Menu, MenuItem } from '@/components/ui/menu';
import { toast } from '@/components/ui/toast';
import { plural } from '@/domain/common/format';
import {
  readExportFacts,
  requireWholeExport,
  type ExportFacts,
  type ExportFormat,
} from '@/domain/files/export';

/** Long enough for the browser to have begun saving. */
const KEEP_FILE_MS = 60_000;

/** The file is offered only once all of it has arrived. */
async function download(selection: Selection, format: ExportFormat): Promise<ExportFacts> {
  const json = JSON.stringify({ ...selection, format });
  const reply = await request('POST', '/dead-letters/export', { json });
  const facts = readExportFacts(reply.headers);
  const whole = reply.body?.pipeThrough(requireWholeExport(format, facts.rows));
  const file = await new Response(whole).blob().catch(() => {
    throw new Error('The export broke off, and nothing was saved.');
  });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: facts.fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
  return facts;
}

export function ExportMenu({ selection }: { selection: Selection }): ReactNode {
  const { mutate, isPending } = useMutation({
    mutationFn: (format: ExportFormat) => download(selection, format),
    onSuccess: ({ rows, masked }) =>
      toast.success(`Exported ${plural(rows, 'dead letter')}`, {
        description: masked && 'Values are hidden in this export, so it cannot be imported.',
      }),
    onError: ({ message }) => toast.error(message),
  });
  const trigger = (
    <Button icon={Download} busy={isPending}>
      Export
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuItem icon={FileJson} onSelect={() => mutate('jsonl')}>
        JSON Lines
      </MenuItem>
      <MenuItem icon={FileSpreadsheet} onSelect={() => mutate('csv')}>
        CSV
      </MenuItem>
    </Menu>
  );
}
