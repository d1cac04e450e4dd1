'use client';

import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Card } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import { ALLOWED } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';

interface Props<Row> {
  title: string;
  description: ReactNode;
  /** The words of the button that adds a row, and the title of its dialog. */
  addLabel: string;
  permission?: Permission;
  /** Takes the place of the list for someone who lacks the permission. */
  locked?: ReactNode;
  query: { data: Row[] | undefined; error: unknown; refetch: () => unknown };
  keyOf: (row: Row) => string;
  empty?: ReactNode;
  list: (rows: Row[], edit: (row: Row) => void) => ReactNode;
  /** It is given the row as it is stored now, or none for a new one. */
  form: (row: Row | undefined, close: () => void) => ReactNode;
  editTitle?: (row: Row) => string;
  wide?: boolean;
  before?: ReactNode;
  after?: ReactNode;
}

/** A settings page that lists things of one kind, and adds or edits one in a dialog. */
export function ListScreen<Row>(props: Props<Row>): ReactNode {
  const { title, description, addLabel, permission = ALLOWED, query, keyOf } = props;
  const [editing, setEditing] = useState<{ row?: Row } | null>(null);
  const close = (): void => setEditing(null);
  const opened = editing?.row;
  const row = opened && (query.data?.find((one) => keyOf(one) === keyOf(opened)) ?? opened);
  const add = (
    <Button variant="primary" icon={Plus} permission={permission} onClick={() => setEditing({})}>
      {addLabel}
    </Button>
  );
  return (
    <>
      <PageHeader title={title} actions={add} />
      <PageBody>
        {(!permission.allowed && props.locked) || (
          <>
            <p className="-mb-3 text-ink-faint">{description}</p>
            {props.before}
            <Card flush>
              <Loaded query={query} rows={3}>
                {(rows) =>
                  (rows.length === 0 && props.empty) ||
                  props.list(rows, (chosen) => setEditing({ row: chosen }))
                }
              </Loaded>
            </Card>
            {props.after}
          </>
        )}
      </PageBody>
      {editing && (
        <Dialog
          open
          wide={props.wide}
          onOpenChange={close}
          title={opened ? (props.editTitle?.(opened) ?? `Edit ${keyOf(opened)}`) : addLabel}
        >
          {props.form(row, close)}
        </Dialog>
      )}
    </>
  );
}
