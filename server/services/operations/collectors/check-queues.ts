import type { CollectorChange } from '@/domain/brokers/collector';
import type { BrokerAddress } from '@/domain/brokers/kind';
import { locateQueue } from '@/domain/brokers/place';
import { isMatched, readsMany, type QueueChoice } from '@/domain/brokers/queue-choice';
import { BROKER_KINDS, type CollectorKind } from '@/domain/brokers/registry';
import { quote } from '@/domain/common/format';
import { invalidField } from '@/domain/common/problem';

type Settings = BrokerAddress & QueueChoice & { kind: CollectorKind };

/** Stands for a pattern's queues while the rest of the address is judged. */
const ANY_QUEUE = 'any';

/** A change that names one way of choosing queues ends the other. */
export function endOtherChoice(change: CollectorChange): Partial<Settings> {
  if (change.queues?.length || change.pattern) return { queue: '' };
  if (change.queue) return { queues: [], pattern: null, exceptQueues: [] };
  return change.pattern === null ? { exceptQueues: [] } : {};
}

function checkMany(settings: Settings): void {
  const { queue, queues, pattern, exceptQueues, options } = settings;
  const { label, discovery, refuse } = BROKER_KINDS[settings.kind];
  if (!discovery)
    throw invalidField(pattern ? 'pattern' : 'queues', `A ${label} collector has only one source`);
  if (queue !== '') throw invalidField('queue', 'Leave it out, or else queues and pattern');
  if (options.originQueue !== undefined) {
    throw invalidField(
      'options.originQueue',
      `One origin cannot stand for many ${discovery.noun}s. Remove it: each has a placeholder, whose origin you choose once`,
    );
  }
  const twice = queues.find((name) => exceptQueues.includes(name));
  if (twice !== undefined) throw invalidField('exceptQueues', `${quote(twice)} is in queues too`);
  if (options.retryTopic !== undefined && isMatched(settings, options.retryTopic)) {
    const message = 'The pattern would collect the replays in it. Name it in exceptQueues';
    throw invalidField('options.retryTopic', message);
  }
  for (const name of [ANY_QUEUE, ...queues]) {
    const one = { ...settings, queue: name };
    const error = refuse?.(one);
    if (error && error.field !== 'queue') throw invalidField(error.field, error.message);
    if (name === ANY_QUEUE) continue;
    const message = error?.message ?? (locateQueue(one).queue !== name && 'Give the name alone');
    if (message) throw invalidField('queues', `${quote(name)}: ${message}`);
  }
}

export function checkQueues(settings: Settings): void {
  if (settings.exceptQueues.length > 0 && settings.pattern === null)
    throw invalidField('exceptQueues', 'It needs a pattern');
  if (readsMany(settings)) return checkMany(settings);
  const { refuse } = BROKER_KINDS[settings.kind];
  if (!refuse && settings.queue === '') throw invalidField('queue', 'Required');
  const error = refuse?.(settings);
  if (error) throw invalidField(error.field, error.message);
}
