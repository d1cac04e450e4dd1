import { ExternalLink, Link2, UserRound } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { NoteForm } from '@/components/forms/note-form';
import { destinationHref } from '@/components/links/destinations';
import { useGroupNote } from '@/components/queries/group';
import { Button } from '@/components/ui/button';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { Link } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { GroupDetail } from '@/domain/triage/group-replies';
import { LINKS, LinksDialog } from './links-dialog';
import type { GroupActions } from './use-group-actions';

type Props = { group: GroupDetail };

function Missing({ children }: { children: ReactNode }): ReactNode {
  return <span className="text-ink-faint">{children}</span>;
}

function OutsideLink({ href }: { href: string }): ReactNode {
  return (
    <a
      href={href}
      target="_blank"
      rel="noreferrer"
      title={href}
      className="link inline-flex max-w-full items-center gap-1"
    >
      <span className="truncate">{href.replace(/^https?:\/\//i, '')}</span>
      <ExternalLink aria-hidden className="size-3 shrink-0" />
    </a>
  );
}

export function Handling({ group, actions }: Props & { actions: GroupActions }): ReactNode {
  const [editing, setEditing] = useState(false);
  return (
    <Section
      title="Handling"
      actions={
        <>
          <Button size="sm" icon={UserRound} shortcut="a" {...actions.assign}>
            Assign
          </Button>
          <Button
            size="sm"
            icon={Link2}
            permission={group.can.change}
            onClick={() => setEditing(true)}
          >
            Edit links
          </Button>
        </>
      }
    >
      <DescriptionList className="[&>dt]:w-22">
        <Description term="Assignee">
          {group.assignee?.name ?? <Missing>Nobody</Missing>}
        </Description>
        {LINKS.map(({ field, label }) => (
          <Description key={field} term={label}>
            {group[field] ? <OutsideLink href={group[field]} /> : <Missing>None</Missing>}
          </Description>
        ))}
      </DescriptionList>
      {editing && <LinksDialog group={group} onClose={() => setEditing(false)} />}
    </Section>
  );
}

export function GroupFacts({ group }: Props): ReactNode {
  const { destination, lastSuccessAt } = group;
  return (
    <Section title="Details">
      <DescriptionList className="[&>dt]:w-22">
        <Description term="Destination">
          <Link href={destinationHref(destination)} className="link">
            {destination}
          </Link>
        </Description>
        <Description term="Owner">{group.owners.join(', ')}</Description>
        <Description term="Last success">
          {lastSuccessAt ? (
            <Time at={lastSuccessAt} exact />
          ) : (
            <Missing>Nixie has delivered nothing here yet</Missing>
          )}
        </Description>
        <Description term="First failure">
          <Time at={group.firstFailureAt} exact />
        </Description>
        <Description term="Latest failure">
          <Time at={group.lastFailureAt} exact />
        </Description>
      </DescriptionList>
    </Section>
  );
}

export function Notes({ group }: Props): ReactNode {
  return (
    <Section
      title="Notes"
      description={group.notesCut && 'The oldest are only in the audit trail.'}
    >
      <ol className="flex flex-col gap-3 empty:hidden">
        {group.notes.map(({ id, author, text, createdAt }) => (
          <li key={id} className="border-l-2 pl-2.5 wrap-anywhere">
            <p className="text-xs text-ink-faint">
              <b className="font-medium text-ink">{author?.name ?? 'Nixie'}</b>{' '}
              <Time at={createdAt} />
            </p>
            <p className="whitespace-pre-wrap text-ink-muted">{text}</p>
          </li>
        ))}
      </ol>
      <NoteForm
        subject={`group ${group.id}`}
        permission={group.can.change}
        write={useGroupNote(group.id)}
      />
    </Section>
  );
}
