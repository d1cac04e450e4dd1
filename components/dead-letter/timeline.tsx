import { CircleCheck, CircleMinus, GitFork, Layers, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { TrailLink } from '@/components/audit/trail-link';
import { ACTION_TEXT, OUTCOME_WORDS } from '@/components/batches/words';
import { auditHref } from '@/components/links/audit';
import { batchHref } from '@/components/links/batches';
import { CategoryIcon } from '@/components/ui/category-badge';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { Section } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { plural } from '@/domain/common/format';
import { describeAttempt, listAttemptFacts } from '@/domain/events/attempt-words';
import type { AttemptView } from '@/domain/events/replies';
import type { DeadLetterDetail, TimelineEntry } from '@/domain/triage/replies';
import { ItemNote } from './item-note';

interface Told {
  icon: ReactNode;
  title: ReactNode;
  facts?: ReactNode;
  /** What a person or a receiver said. */
  quote?: string | null;
  batchId?: string | null;
}

function markAttempt({ origin, category, count }: AttemptView): ReactNode {
  if (category) return <CategoryIcon category={category} />;
  // A send that was held back neither failed nor succeeded.
  if (count === 0 && origin !== 'confirmation') return <CircleMinus className="size-3.5" />;
  return <CircleCheck className="size-3.5 text-success" />;
}

function tellAttempt(attempt: AttemptView): Told {
  const { firstAt, count, message, batchId } = attempt;
  const facts = listAttemptFacts(attempt);
  return {
    icon: markAttempt(attempt),
    title: describeAttempt(attempt),
    facts: facts && (
      <>
        {facts}
        {firstAt && count > 1 && (
          <>
            {' '}
            · the first <Time at={firstAt} />
          </>
        )}
      </>
    ),
    quote: message,
    batchId,
  };
}

function tell(entry: TimelineEntry): Told {
  switch (entry.kind) {
    case 'attempt':
      return tellAttempt(entry.attempt);
    case 'decision': {
      const { actor, reason, batchId } = entry.record;
      const title = (
        <>
          <b className="font-medium">
            <ExactText>{actor.name}</ExactText>
          </b>{' '}
          <ExactText>{describeAuditRecord(entry.record)}</ExactText>
        </>
      );
      return { icon: <UserRound className="size-3.5" />, title, quote: reason, batchId };
    }
    case 'outcome': {
      const { action, outcome, detail, batchId } = entry;
      const title =
        outcome === 'applied'
          ? `It was ${ACTION_TEXT[action].done}`
          : `It left the batch as ${OUTCOME_WORDS[outcome].label.toLowerCase()}`;
      return { icon: <Layers className="size-3.5" />, title, quote: detail, batchId };
    }
    case 'conflict':
      return {
        icon: <GitFork className="size-3.5 text-warning" />,
        title: 'It was reported again with a different body',
      };
  }
}

const QUOTE = 'mt-0.5 border-l-2 pl-2 text-xs whitespace-pre-wrap text-ink-muted';
const MAX_LINES_UNFOLDED = 5;

/** A stack trace shows only its start until it is opened. */
function Quote({ text }: { text: string }): ReactNode {
  const [first, ...rest] = text.split('\n');
  if (rest.length < MAX_LINES_UNFOLDED)
    return (
      <p className={QUOTE}>
        <ExactText>{text}</ExactText>
      </p>
    );
  return (
    <details className={`group ${QUOTE}`}>
      <summary className="cursor-pointer list-none">
        <span className="line-clamp-2 group-open:line-clamp-none">
          <ExactText>{first}</ExactText>
        </span>
        <span className="link group-open:hidden">{plural(rest.length, 'more line')}</span>
      </summary>
      <ExactText>{rest.join('\n')}</ExactText>
    </details>
  );
}

function Entry({ entry }: { entry: TimelineEntry }): ReactNode {
  const { icon, title, facts, quote, batchId } = tell(entry);
  return (
    <li className="relative flex gap-2.5 pb-3.5 before:absolute before:top-6 before:bottom-1 before:left-1.5 before:border-l last:pb-0 last:before:hidden">
      <span aria-hidden className="mt-0.75 text-ink-faint">
        {icon}
      </span>
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p>{title}</p>
        <p className="text-xs leading-5 text-ink-faint">
          <Time at={entry.at} />
          {facts && <> · {facts}</>}
          {batchId && (
            <>
              {' '}
              ·{' '}
              <Link href={batchHref(batchId)} className="link">
                Batch {batchId}
              </Link>
            </>
          )}
        </p>
        {quote && <Quote text={quote} />}
      </div>
    </li>
  );
}

export function TimelineList({ entries }: { entries: TimelineEntry[] }): ReactNode {
  return (
    <ol>
      {entries.map((entry, index) => (
        <Entry key={index} entry={entry} />
      ))}
    </ol>
  );
}

/** Attempts and decisions in one list, oldest first. */
export function Timeline({ item }: { item: DeadLetterDetail }): ReactNode {
  return (
    <Section
      title="Timeline"
      actions={<TrailLink href={auditHref({ deadLetterId: item.id })} teams={[item.owner]} />}
      description={item.timelineCut && 'The oldest entries are left out.'}
    >
      <TimelineList entries={item.timeline} />
      <ItemNote item={item} />
    </Section>
  );
}
