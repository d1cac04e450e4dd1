import { ChevronDown, Merge, Split, Tag } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { onSubmitFields, type ReadField } from '@/components/forms/form';
import { groupHref } from '@/components/links/dead-letters';
import {
  useGroupChange,
  useGroupMerge,
  useGroupSample,
  useGroupSplit,
} from '@/components/queries/group';
import { term, useGroups } from '@/components/queries/groups';
import { Button } from '@/components/ui/button';
import { ErrorCallout } from '@/components/ui/callout';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { Menu, MenuItem } from '@/components/ui/menu';
import { CATEGORIES, CATEGORY_TEXT, type Category } from '@/domain/causes/category';
import { plural } from '@/domain/common/format';
import { MAX_PARTS_AT_ONCE } from '@/domain/triage/group';
import type { GroupDetail } from '@/domain/triage/group-replies';

interface Props {
  group: GroupDetail;
  onClose: () => void;
}

interface ChoiceProps {
  title: string;
  description: string;
  label: string;
  /** The choice's name in the API. */
  name: string;
  /** Undefined while they load. */
  options: { value: string; text: string }[] | undefined;
  initial?: string;
  whenNone?: string;
  verb: string;
  write: { isPending: boolean; error: unknown };
  onChoose: (value: string) => void;
  onClose: () => void;
}

function ChoiceDialog(props: ChoiceProps): ReactNode {
  const { title, description, label, name, options, write, onChoose, onClose } = props;
  const submit = (field: ReadField): void => {
    if (!write.isPending && field(name)) onChoose(field(name));
  };
  return (
    <Dialog open onOpenChange={onClose} title={title} description={description}>
      <form onSubmit={onSubmitFields(submit)} className="flex flex-col gap-3">
        {options?.length === 0 ? (
          <p role="status">{props.whenNone}</p>
        ) : (
          <Field label={label} name={name} error={write.error}>
            <Select defaultValue={props.initial}>
              {options?.map(({ value, text }) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </Select>
          </Field>
        )}
        <ErrorCallout error={write.error} />
        <DialogFooter>
          {options?.length !== 0 && (
            <Button type="submit" variant="primary" busy={write.isPending || !options}>
              {props.verb}
            </Button>
          )}
        </DialogFooter>
      </form>
    </Dialog>
  );
}

function CategoryDialog({ group, onClose }: Props): ReactNode {
  const write = useGroupChange(group.id);
  const read = group.readCategory ?? group.category;
  return (
    <ChoiceDialog
      title="Set the category"
      description="It applies to this group’s items and to those that join it later. It does not change which failures are retried."
      label="Category"
      name="category"
      initial={group.category}
      options={CATEGORIES.map((value) => ({
        value,
        text: CATEGORY_TEXT[value].label + (value === read ? ' (as Nixie read it)' : ''),
      }))}
      verb="Set category"
      write={write}
      onChoose={(value) => write.mutate({ category: value as Category }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

function MergeDialog({ group, onClose }: Props): ReactNode {
  const router = useRouter();
  const write = useGroupMerge(group.id);
  const others = useGroups(term('destination', group.destination)).data?.filter(
    ({ id }) => id !== group.id && id !== group.splitFromId,
  );
  const whole = group.splitFromId && {
    value: group.splitFromId,
    text: `Group ${group.splitFromId}, which it was split from`,
  };
  return (
    <ChoiceDialog
      title="Merge into another group"
      description="This group’s items, and its later failures, go there and take that group’s category. Its notes and links are copied. You can undo a merge."
      label="Group"
      name="groupId"
      options={
        others && [
          ...(whole ? [whole] : []),
          ...others.map(({ id, title, openCount }) => ({
            value: id,
            text: `${title} (${plural(openCount, 'open item')})`,
          })),
        ]
      }
      whenNone={`No other group at ${group.destination} has unfinished items.`}
      verb="Merge"
      write={write}
      onChoose={(id) => write.mutate(id, { onSuccess: () => router.replace(groupHref(id)) })}
      onClose={onClose}
    />
  );
}

function SplitDialog({ group, onClose }: Props): ReactNode {
  const write = useGroupSplit(group.id);
  const { data, error } = useGroupSample(group);
  return (
    <ChoiceDialog
      title="Split by a field"
      description={`Each of its ${MAX_PARTS_AT_ONCE} commonest values gets a group, now and for later failures. Items with any other value stay here.`}
      label="Field"
      name="field"
      options={
        data &&
        (data.common?.fields ?? []).map(({ field, distinct }) => ({
          value: field,
          text: `${field} (${plural(distinct, 'value')})`,
        }))
      }
      whenNone="No field that you can see divides the latest items into a few groups."
      verb="Split"
      write={{ ...write, error: write.error ?? error }}
      onChoose={(field) => write.mutate({ field }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

const CHOICES = [
  { icon: Tag, text: 'Set the category…', Content: CategoryDialog },
  { icon: Merge, text: 'Merge into another group…', Content: MergeDialog },
  { icon: Split, text: 'Split by a field…', Content: SplitDialog },
];

/** For when Nixie has read a group's cause wrongly. */
export function RegroupMenu({ group }: { group: GroupDetail }): ReactNode {
  const [open, setOpen] = useState<(typeof CHOICES)[number]>();
  return (
    <>
      <Menu
        align="start"
        trigger={
          <Button variant="ghost" icon={ChevronDown}>
            Regroup
          </Button>
        }
      >
        {CHOICES.map((choice) => (
          <MenuItem
            key={choice.text}
            icon={choice.icon}
            permission={group.can.regroup}
            onSelect={() => setOpen(choice)}
          >
            {choice.text}
          </MenuItem>
        ))}
      </Menu>
      {open && <open.Content group={group} onClose={() => setOpen(undefined)} />}
    </>
  );
}
