import type { Batch, BatchItem } from '@/domain/batches/replies';
import { nameRequester } from '@/domain/batches/requester';
import { describeRival } from '@/domain/brokers/queue-choice';
import type { CollectorStatus, DiscoveredQueue, QueueStatus } from '@/domain/brokers/replies';
import { describeNextStep } from '@/domain/causes/next-step';
import type { DeadLetter } from '@/domain/events/replies';
import type { Group } from '@/domain/triage/group-replies';
import { oneLine } from '../client/output';
import type { ListLayout } from '../client/read-list';
import { describeCounts } from './batch';
import { ago } from './text';

const TEXT_WIDTH = 56;

function reference({ event }: DeadLetter): string {
  return oneLine(`${event.source} ${event.id}`, TEXT_WIDTH);
}

export const DEAD_LETTER_LIST: ListLayout<DeadLetter> = {
  empty: 'No dead letter matches.',
  columns: {
    ID: ({ id }) => id,
    STATE: ({ state }) => state,
    CATEGORY: ({ category }) => category,
    DESTINATION: ({ destination }) => destination,
    OWNER: ({ owner }) => owner,
    ATTEMPTS: ({ attemptCount }) => attemptCount,
    FIRST: ({ firstAttemptAt }) => ago(firstAttemptAt),
    LATEST: ({ lastAttemptAt }) => ago(lastAttemptAt),
    EVENT: reference,
  },
};

export const GROUP_LIST: ListLayout<Group> = {
  empty: 'No group matches.',
  columns: {
    GROUP: ({ id }) => id,
    OPEN: ({ openCount }) => openCount,
    HELD: ({ heldCount }) => heldCount,
    DESTINATION: ({ destination }) => destination,
    OWNER: ({ owners }) => owners.join(', '),
    FIRST: ({ firstFailureAt }) => ago(firstFailureAt),
    LATEST: ({ lastFailureAt }) => ago(lastFailureAt),
    CAUSE: ({ title }) => oneLine(title, TEXT_WIDTH),
    'NEXT STEP': describeNextStep,
  },
};

export const COLLECTOR_LIST: ListLayout<CollectorStatus> = {
  empty: 'There are no collectors.',
  columns: {
    COLLECTOR: ({ slug }) => slug,
    KIND: ({ kind }) => kind,
    TEAM: ({ team }) => team,
    HEALTH: ({ health }) => health,
    BACKLOG: ({ backlog }) => backlog,
    CONTACT: ({ lastContactAt }) => lastContactAt && ago(lastContactAt),
    NOTE: ({ trouble, unseen }) => [trouble, unseen?.text].filter(Boolean).join(' ') || null,
  },
};

export const QUEUE_LIST: ListLayout<QueueStatus> = {
  empty: '',
  columns: {
    QUEUE: ({ name }) => name,
    HEALTH: ({ health }) => health,
    BACKLOG: ({ backlog }) => backlog,
    COLLECTED: ({ collectedCount }) => collectedCount,
    CONTACT: ({ lastContactAt }) => lastContactAt && ago(lastContactAt),
    NOTE: ({ lastError, unseen, passedOver }) => lastError ?? unseen?.text ?? passedOver,
  },
};

function describeFound({
  otherCollector,
  passedOver,
  wouldRead,
  note,
}: DiscoveredQueue): string | null {
  if (otherCollector) return `${describeRival(otherCollector)} reads it.`;
  if (passedOver) return `Passed over. ${passedOver}`;
  return wouldRead ? `Would be read. ${note ?? ''}` : note;
}

export const DISCOVERED_LIST: ListLayout<DiscoveredQueue> = {
  empty: 'No such queue was found.',
  columns: {
    QUEUE: ({ name }) => name,
    DEPTH: ({ depth }) => depth,
    ROLE: ({ role }) => role,
    NOTE: describeFound,
  },
};

export const BATCH_LIST: ListLayout<Batch> = {
  empty: 'There is no such batch.',
  columns: {
    BATCH: ({ id }) => id,
    ACTION: ({ action }) => action,
    STATUS: ({ status }) => status,
    DESTINATION: ({ destination }) => destination,
    ITEMS: ({ total }) => total,
    OUTCOMES: describeCounts,
    BY: nameRequester,
    ASKED: ({ submittedAt, createdAt }) => ago(submittedAt ?? createdAt),
    REASON: ({ reason }) => oneLine(reason, TEXT_WIDTH),
  },
};

export const BATCH_ITEM_LIST: ListLayout<BatchItem> = {
  empty: 'No item of this batch matches.',
  columns: {
    ID: ({ deadLetter }) => deadLetter.id,
    OUTCOME: ({ outcome }) => outcome,
    EVENT: ({ deadLetter }) => reference(deadLetter),
    DETAIL: ({ detail }) => detail,
  },
};
