import type { ReactNode } from 'react';
import { capitalise, labelField } from '@/components/api/field-errors';
import type { Clash } from '@/components/api/use-edits';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';

/** The part of a mutation that a form's frame needs. */
export interface Write {
  error: Error | null;
  isPending: boolean;
  isSuccess: boolean;
  reset: () => void;
}

export function permitSaving(edits: Clash | undefined, permission: Permission): Permission {
  return edits?.overtaken.length ? refused('Look at the other change first.') : permission;
}

/** What stands in the way of saving: a colleague's change to the same settings, or a refusal. */
export function SaveError({ edits, write }: { edits?: Clash; write: Write }): ReactNode {
  // One's own save looks like a colleague's for a moment, where the server tidied a value.
  if (!edits?.overtaken.length || write.isPending || write.isSuccess)
    return <ErrorCallout error={write.error} />;

  const choose = (settle: () => void) => (): void => {
    settle();
    write.reset();
  };
  return (
    <Callout tone="danger" title="Someone else saved these values while you were editing">
      <div
        role="group"
        aria-label="Their values"
        tabIndex={0}
        className="my-1.5 max-h-36 overflow-y-auto"
      >
        <DescriptionList>
          {edits.overtaken.map(({ field, theirs }) => (
            <Description
              key={field}
              term={<span className="text-ink-muted">{capitalise(labelField(field))}</span>}
            >
              <span className="whitespace-pre-wrap text-ink">{theirs || 'None'}</span>
            </Description>
          ))}
        </DescriptionList>
      </div>
      <div className="flex flex-wrap items-center gap-2 pb-1">
        <Button size="sm" onClick={choose(edits.takeTheirs)}>
          Use theirs
        </Button>
        <Button size="sm" onClick={choose(edits.keepMine)}>
          Keep mine
        </Button>
        <span className="text-xs">Your other edits are kept either way.</span>
      </div>
    </Callout>
  );
}
