'use client';

import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { useLeaveWarning } from '@/components/forms/use-leave-warning';
import { DEAD_LETTERS_HREF } from '@/components/links/dead-letters';
import { useFileImport, usePreview, type Preview } from '@/components/queries/files';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { PageBody, PageHeader } from '@/components/ui/page';
import { LoadingState } from '@/components/ui/states';
import { ALLOWED, canAnywhere, refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import type { ReadOptions } from '@/domain/files/fields';
import { findOptionMistakes } from '@/domain/files/options';
import { ChosenFile, FileDrop } from './file-drop';
import { withoutFlags } from './notices';
import { Outcome } from './outcome';
import { PreviewRows } from './preview-rows';
import { ColumnFields, OptionFields } from './reading-fields';

function permitImport(preview: Preview, mistake: string | undefined): Permission {
  if (mistake) return refused(mistake);
  if (preview.rows.some((row) => 'report' in row)) return ALLOWED;
  // Good rows may come after the ones that are previewed.
  return preview.isWhole || preview.stopped ? refused('No row can be imported.') : ALLOWED;
}

function FileImporter({ file, onClear }: { file: File; onClear: () => void }): ReactNode {
  const [options, setOptions] = useState<ReadOptions>({});
  const mistakes = findOptionMistakes(options);
  const usable = Object.fromEntries(
    Object.entries(options).filter(([name]) => !(name in mistakes)),
  );
  const { data: preview, error } = usePreview(file, usable);
  const run = useFileImport(file, options);
  useLeaveWarning(run.isRunning, 'Reading the file stops. Rows that are already imported stay.');

  function change(changes: ReadOptions): void {
    setOptions({ ...options, ...changes });
    run.reset();
  }

  const isImported = run.progress?.dryRun === false && run.error === null && !run.isStopAsked;
  const permission = preview && permitImport(preview, Object.values(mistakes)[0]);
  return (
    <>
      <ChosenFile file={file} format={preview?.format}>
        {run.isRunning ? (
          <Button busy={run.isStopAsked} onClick={run.stop}>
            {run.isStopAsked ? 'Stopping…' : 'Stop'}
          </Button>
        ) : (
          <>
            <Button variant="ghost" onClick={onClear}>
              Choose another
            </Button>
            {permission && (
              <>
                <Button permission={permission} onClick={() => run.start(true)}>
                  Dry run
                </Button>
                <Button
                  variant={isImported ? 'secondary' : 'primary'}
                  permission={permission}
                  onClick={() => run.start(false)}
                >
                  Import
                </Button>
              </>
            )}
          </>
        )}
      </ChosenFile>
      {run.progress && <Outcome {...run} progress={run.progress} />}
      {error && (
        <Callout tone="danger" title="This file cannot be read">
          {withoutFlags(error.message)}
        </Callout>
      )}
      {!preview && !error && <LoadingState />}
      {(preview || error || Object.keys(options).length > 0) && (
        <>
          <fieldset disabled={run.isRunning} className="flex min-w-0 flex-col gap-6">
            <OptionFields
              {...{ options, mistakes }}
              headerLine={preview?.columns.headerLine}
              onChange={change}
            />
            {preview && (
              <ColumnFields
                columns={preview.columns}
                chosen={options.columns}
                onChange={(columns) => change({ columns })}
              />
            )}
          </fieldset>
          {preview && <PreviewRows preview={preview} />}
        </>
      )}
    </>
  );
}

export function ImportPage(): ReactNode {
  const [file, setFile] = useState<File | null>(null);
  const mayImport = canAnywhere(useMe(), 'operate');
  return (
    <>
      <PageHeader title="Import" crumbs={[{ href: DEAD_LETTERS_HREF, label: 'Dead letters' }]} />
      <PageBody width={file ? 'wide' : 'narrow'}>
        {file ? (
          <FileImporter file={file} onClear={() => setFile(null)} />
        ) : (
          <FileDrop
            permission={mayImport ? ALLOWED : refused('This needs the operator role in some team.')}
            onFile={setFile}
          />
        )}
      </PageBody>
    </>
  );
}
