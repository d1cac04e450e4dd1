import type { Category } from '@/domain/causes/category';
import { BrokerError } from '../broker';

export const OFFSET_OUT_OF_RANGE = 1;
export const UNKNOWN_TOPIC = 3;
export const NO_LEADER = 5;
export const NOT_AUTHORIZED = 29;

interface Refusal {
  category: Category;
  says: (topic: string) => string;
  /** Kafka may answer so after it has put the record in its log. */
  mayBeWritten?: boolean;
}

const TOO_LARGE: Refusal = {
  category: 'invalid_contract',
  says: (topic) => `The record is larger than the topic ${topic} takes (max.message.bytes)`,
};
const INVALID_RECORD: Refusal = {
  category: 'invalid_contract',
  says: (topic) =>
    `The topic ${topic} refused the record, as a compacted one does if it has no key`,
};

/** By Kafka's error code. */
const REFUSALS: Record<number, Refusal> = {
  2: INVALID_RECORD,
  [UNKNOWN_TOPIC]: {
    category: 'configuration',
    says: (topic) => `Kafka has no topic named ${topic}, and Nixie creates none`,
  },
  [NO_LEADER]: {
    category: 'downstream_unavailable',
    says: (topic) => `A partition of ${topic} has no leader`,
  },
  6: {
    category: 'downstream_unavailable',
    says: (topic) => `A partition of ${topic} has changed its leader`,
    mayBeWritten: true,
  },
  7: {
    category: 'downstream_unavailable',
    says: (topic) => `The replicas of ${topic} did not answer in time`,
    mayBeWritten: true,
  },
  10: TOO_LARGE,
  17: { category: 'configuration', says: (topic) => `Kafka does not allow the topic ${topic}` },
  18: TOO_LARGE,
  19: {
    category: 'downstream_unavailable',
    says: (topic) => `The topic ${topic} has too few replicas in sync (min.insync.replicas)`,
  },
  20: {
    category: 'downstream_unavailable',
    says: (topic) => `The topic ${topic} lost a replica before all had the record`,
    mayBeWritten: true,
  },
  [NOT_AUTHORIZED]: {
    category: 'authentication',
    says: (topic) =>
      `Kafka denies this user the topic ${topic}. Collecting needs Read on it, and replaying Write`,
  },
  32: {
    category: 'configuration',
    says: (topic) => `The topic ${topic} refused the record’s time. Check Nixie’s clock`,
  },
  87: INVALID_RECORD,
};

function findRefusal(code: number): Refusal {
  const says = (topic: string): string => `Kafka answered error ${code} for the topic ${topic}`;
  return REFUSALS[code] ?? { category: 'downstream_unavailable', says, mayBeWritten: true };
}

export function explainCode(code: number, topic: string): BrokerError {
  const { category, says } = findRefusal(code);
  return new BrokerError(category, `${says(topic)}.`);
}

export function explainWriteCode(code: number, topic: string): BrokerError {
  const { says, mayBeWritten } = findRefusal(code);
  return mayBeWritten
    ? new BrokerError('outcome_unknown', `${says(topic)}, so the record may have been written.`)
    : explainCode(code, topic);
}
