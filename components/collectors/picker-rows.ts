import {
  describeRival,
  hasDeadLetterWord,
  judgeMatch,
  matchesPattern,
} from '@/domain/brokers/queue-choice';
import { readsMessages } from '@/domain/brokers/registry';
import type { DiscoveredQueue } from '@/domain/brokers/replies';
import type { CollectorValues } from './form-values';

type Choice = Pick<CollectorValues, 'kind' | 'reads' | 'queues' | 'pattern' | 'exceptQueues'>;

export interface PickerRow extends DiscoveredQueue {
  isTicked: boolean;
  /** The pattern takes it, unless it is excepted. */
  isByPattern: boolean;
  /** It matches the pattern, or with none it looks like a dead letter queue. */
  isLikely: boolean;
  remark: string | null;
}

/** The queues that were found, as the form's list or pattern would treat them. */
export function toPickerRows(found: DiscoveredQueue[], choice: Choice): PickerRow[] {
  const readsWork = readsMessages(choice.kind);
  const pattern = choice.reads === 'pattern' ? choice.pattern.trim() : null;
  return found.map((queue) => {
    const { name, role, note, otherCollector: rival, alreadyRead } = queue;
    const isNamed = choice.queues.includes(name);
    const matches = pattern !== null && matchesPattern(pattern, name);
    const passedOver = matches
      ? judgeMatch({ pattern, readsWork }, { role, note, rival, isTaken: alreadyRead })
      : null;
    const isByPattern = matches && !passedOver;
    const looksDead = role === 'dead_letters' || hasDeadLetterWord(name);
    const reason = passedOver && !isNamed ? `Passed over. ${passedOver.text}` : note;
    return {
      ...queue,
      isByPattern,
      isTicked: isNamed || (isByPattern && !choice.exceptQueues.includes(name)),
      isLikely: isNamed || (pattern === null ? looksDead : matches),
      remark: rival ? `${describeRival(rival)} reads it.` : reason,
    };
  });
}

export function tickRows(
  choice: Choice,
  rows: PickerRow[],
  isTicked: boolean,
): Pick<Choice, 'queues' | 'exceptQueues'> {
  const others = (names: string[]): string[] =>
    names.filter((name) => name !== '' && !rows.some((row) => row.name === name));
  const named = (isByPattern: boolean): string[] =>
    rows.filter((row) => row.isByPattern === isByPattern).map(({ name }) => name);
  return {
    queues: [...others(choice.queues), ...(isTicked ? named(false) : [])].sort(),
    exceptQueues: [...others(choice.exceptQueues), ...(isTicked ? [] : named(true))].sort(),
  };
}
