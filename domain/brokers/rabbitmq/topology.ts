import { plural } from '../../common/format';
import { groupBy } from '../../common/group-by';
import type { FoundQueue } from '../kind';
import { hasDeadLetterWord } from '../queue-choice';
import { matchesBinding } from './bindings';
import { hasDelayWord, nameServedQueue } from './deaths';

export interface DeclaredQueue {
  name: string;
  type: string;
  exclusive: boolean;
  consumers: number;
  depth: number | null;
  arguments: Record<string, unknown>;
  /** What the policies that apply to it set. */
  policy: Record<string, unknown>;
}

export interface Binding {
  source: string;
  destination: string;
  isToQueue: boolean;
  key: string;
}

/** One virtual host. The bindings include those of the default exchange. */
export interface Topology {
  queues: DeclaredQueue[];
  exchangeTypes: Map<string, string>;
  bindings: Binding[];
}

function settingOf(queue: DeclaredQueue, name: string): unknown {
  return queue.arguments[`x-${name}`] ?? queue.policy[name];
}

function isWild(key: string): boolean {
  return key.includes('*') || key.includes('#');
}

/** Gives the bindings of an exchange that a key may take. The key may be a topic pattern itself. */
function indexBindings(type: string, bindings: Binding[]): (key: string) => Binding[] {
  if (type !== 'direct' && type !== 'topic') return () => bindings;
  const byKey = groupBy(bindings, ({ key }) => key);
  const wild = type === 'topic' ? bindings.filter(({ key }) => isWild(key)) : [];
  return (key) => [
    ...(byKey.get(key) ?? []),
    ...wild.filter((binding) => matchesBinding(type, binding.key, key)),
    ...(isWild(key) ? bindings.filter((one) => matchesBinding('topic', key, one.key)) : []),
  ];
}

/** Gives the other queues that a queue's dead letters can reach. */
function createTracer({ exchangeTypes, bindings }: Topology): (queue: DeclaredQueue) => string[] {
  const routers = new Map(
    [...groupBy(bindings, ({ source }) => source)].map(([exchange, own]) => [
      exchange,
      indexBindings(exchangeTypes.get(exchange) ?? 'direct', own),
    ]),
  );
  const feeds = groupBy(
    bindings.filter(({ isToQueue }) => isToQueue),
    ({ destination }) => destination,
  );
  return (queue) => {
    const first = settingOf(queue, 'dead-letter-exchange');
    if (typeof first !== 'string') return [];
    // With no key of its own, a dead letter keeps the one by which it came.
    const given = settingOf(queue, 'dead-letter-routing-key');
    const keys =
      typeof given === 'string' ? [given] : (feeds.get(queue.name) ?? []).map(({ key }) => key);
    const [exchanges, reached] = [new Set([first]), new Set<string>()];
    for (const exchange of exchanges) {
      for (const binding of keys.flatMap((key) => routers.get(exchange)?.(key) ?? []))
        (binding.isToQueue ? reached : exchanges).add(binding.destination);
    }
    reached.delete(queue.name);
    return [...reached];
  };
}

function nameSome(names: string[]): string {
  return names.length > 2 ? plural(names.length, 'queue') : names.join(' and ');
}

/** What shows that a queue is someone's, or is only passed through. */
function findUse(queue: DeclaredQueue, targets: string[], feeders: DeclaredQueue[]): string | null {
  if (queue.type === 'stream') return 'It is a stream.';
  if (queue.exclusive) return 'It belongs to another connection.';
  if (queue.consumers > 0) return `It has ${plural(queue.consumers, 'consumer')}.`;
  if (targets.length > 0) return `It sends its own dead letters to ${nameSome(targets)}.`;
  // A policy for every queue gives dead letter queues an exchange too.
  if (feeders.length === 0 && queue.arguments['x-dead-letter-exchange'] !== undefined)
    return 'It has a dead letter exchange of its own.';
  const delay = feeders.find(({ name }) => nameServedQueue(name) === queue.name);
  return delay ? `Messages return to it from the delay queue ${delay.name}.` : null;
}

/** A delay queue's dead letters are work for the queue that gets them, so it counts as no source. */
function judgeQueue(queue: DeclaredQueue, targets: string[], feeders: DeclaredQueue[]): FoundQueue {
  const { name, depth } = queue;
  const working = feeders.filter((one) => one.consumers > 0 || !hasDelayWord(one.name));
  const sources = working.map((one) => one.name).sort();
  const use = findUse(queue, targets, feeders);
  if (use) return { name, depth, role: 'in_use', note: use, sources };
  const isSure =
    working.some(({ consumers }) => consumers > 0) ||
    (working.length > 0 && hasDeadLetterWord(name));
  const note = sources.length > 0 ? `Gets the dead letters of ${nameSome(sources)}.` : null;
  return { name, depth, role: isSure ? 'dead_letters' : 'unknown', note, sources };
}

/** Tells dead letter queues from the rest, by where each queue's arguments, policies and bindings lead. */
export function describeTopology(topology: Topology): FoundQueue[] {
  const trace = createTracer(topology);
  const traced = topology.queues.map((queue) => ({ queue, targets: trace(queue) }));
  const fed = groupBy(
    traced.flatMap(({ queue, targets }) => targets.map((target) => ({ queue, target }))),
    ({ target }) => target,
  );
  return traced.map(({ queue, targets }) => {
    const feeders = (fed.get(queue.name) ?? []).map((one) => one.queue);
    return judgeQueue(queue, targets, feeders);
  });
}
