import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { CategoryBadge } from '@/components/ui/category-badge';
import { ExactText } from '@/components/ui/exact-text';
import { Card } from '@/components/ui/section';
import { Time } from '@/components/ui/time';
import type { SampledGroup, SampledMessage } from '@/domain/brokers/sample';
import { formatNumber } from '@/domain/common/format';
import { MAPPED_FIELDS } from '@/domain/frameworks/mapping-fields';

const MESSAGES_SHOWN = 3;

function Message({
  message,
  namesQueue,
}: {
  message: SampledMessage;
  namesQueue: boolean;
}): ReactNode {
  const { queue, id, type, origin, attempts, failedAt, body, sizeBytes, unread } = message;
  const facts: [string, ReactNode][] = [
    ['Id', id ?? 'None, so a random one'],
    ['Type', type],
    ['Origin', origin ?? 'Unknown'],
    ['Read from', namesQueue ? queue : null],
    ['Attempts', attempts],
    ['Failed', failedAt && <Time at={failedAt} />],
  ];
  return (
    <li className="flex flex-col gap-1">
      <dl className="flex flex-wrap gap-x-4 gap-y-0.5 text-xs">
        {facts.map(
          ([term, value]) =>
            value !== null && (
              <div key={term} className="flex max-w-full gap-1.5">
                <dt className="shrink-0 text-ink-faint">{term}</dt>
                <dd className="truncate">{value}</dd>
              </div>
            ),
        )}
      </dl>
      <div className="rounded-sm bg-sunken px-2 py-1 text-xs text-ink-muted">
        {body ? (
          <code className="line-clamp-4 break-all">{body}</code>
        ) : (
          `${formatNumber(sizeBytes)} bytes, with no text to show`
        )}
      </div>
      {unread.length > 0 && (
        <p className="text-xs text-warning">
          The mapping finds no usable{' '}
          {unread.map((field) => MAPPED_FIELDS[field].toLowerCase()).join(', ')}
        </p>
      )}
    </li>
  );
}

interface GroupProps {
  group: SampledGroup;
  isOpen: boolean;
  namesQueue: boolean;
}

function Group({ group, isOpen, namesQueue }: GroupProps): ReactNode {
  const { title, category, destination, isPlaceholder, messages } = group;
  return (
    <details className="group/sample" open={isOpen}>
      <summary className="flex cursor-pointer list-none items-start gap-2 px-3 py-2">
        <ChevronRight
          aria-hidden
          className="mt-0.75 size-3.5 shrink-0 group-open/sample:rotate-90"
        />
        <span className="min-w-0 flex-1">
          <span className="block font-medium wrap-anywhere">
            <ExactText>{title}</ExactText>
          </span>
          <span className="flex flex-wrap gap-x-3 text-xs text-ink-muted">
            <CategoryBadge plain category={category} />
            <span className="wrap-anywhere">
              {destination}
              {isPlaceholder && (
                <span className="text-warning"> · has no address to replay to yet</span>
              )}
            </span>
          </span>
        </span>
        <span className="font-medium">{formatNumber(messages.length)}</span>
      </summary>
      <ul className="flex flex-col gap-2.5 pr-3 pb-3 pl-8.5">
        {messages.slice(0, MESSAGES_SHOWN).map((message, index) => (
          <Message key={index} {...{ message, namesQueue }} />
        ))}
      </ul>
    </details>
  );
}

export function SampleGroups({ groups }: { groups: SampledGroup[] }): ReactNode {
  const queues = new Set(groups.flatMap(({ messages }) => messages.map(({ queue }) => queue)));
  return (
    <Card flush>
      <ul aria-label="Sample" className="divide-y">
        {groups.map((group, index) => (
          <li key={index}>
            <Group group={group} isOpen={index === 0} namesQueue={queues.size > 1} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
