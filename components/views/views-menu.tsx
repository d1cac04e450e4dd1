import { Bookmark, BookmarkPlus, Check, Settings2, Users } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useViews } from '@/components/queries/views';
import { Button } from '@/components/ui/button';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import { onDemand } from '@/components/ui/on-demand';
import { ALLOWED, refused } from '@/domain/access/abilities';

const ManageViewsDialog = onDemand(
  async () => (await import('./manage-views-dialog')).ManageViewsDialog,
);
const SaveViewDialog = onDemand(async () => (await import('./save-view-dialog')).SaveViewDialog);

export function ViewsMenu({
  q,
  onChange,
}: {
  q: string;
  onChange: (q: string) => void;
}): ReactNode {
  const { data: views = [], isError, refetch } = useViews();
  const [dialog, setDialog] = useState<'save' | 'manage'>();
  const close = (): void => setDialog(undefined);
  return (
    <>
      <Menu
        trigger={
          <Button variant="ghost" icon={Bookmark} iconBelow="sm" className="max-sm:px-1.5">
            Views
          </Button>
        }
      >
        {isError && (
          <MenuItem danger onSelect={() => void refetch()}>
            Views could not be loaded. Try again
          </MenuItem>
        )}
        {views.map((view) => (
          <MenuItem
            key={view.id}
            icon={view.q === q ? Check : view.team ? Users : Bookmark}
            onSelect={() => onChange(view.q)}
          >
            <span className="flex items-baseline justify-between gap-4">
              <span className="truncate">{view.name}</span>{' '}
              <span className="truncate text-xs text-ink-faint">{view.team}</span>
            </span>
          </MenuItem>
        ))}
        {views.length > 0 && <MenuSeparator />}
        <MenuItem
          icon={BookmarkPlus}
          permission={q ? ALLOWED : refused('Filter the list first.')}
          onSelect={() => setDialog('save')}
        >
          Save this view…
        </MenuItem>
        {views.length > 0 && (
          <MenuItem icon={Settings2} onSelect={() => setDialog('manage')}>
            Manage views…
          </MenuItem>
        )}
      </Menu>
      {dialog === 'save' && <SaveViewDialog q={q} onClose={close} />}
      {dialog === 'manage' && <ManageViewsDialog views={views} onClose={close} />}
    </>
  );
}
