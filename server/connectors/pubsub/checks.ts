import type { Check } from '@/domain/brokers/kind';
import { isTopic, projectOf } from '@/domain/brokers/pubsub/names';
import type { ReturnRisk } from '../broker';
import { nullIf, Refusal, type Client } from './client';
import { isPermitted, listProjectSubscriptions, type Subscription } from './resources';

const MAX_SOURCES = 20;

interface Need {
  need: Check['need'];
  name: string;
  permission: string;
  /** What it allows, as in `publish to`. */
  action: string;
}

async function check(client: Client, { need, name, permission, action }: Need): Promise<Check> {
  try {
    const isAllowed = await isPermitted(client, name, permission);
    if (isAllowed) return { need, result: 'passed', text: `The key may ${action} ${name}.` };
    if (isAllowed === false)
      return {
        need,
        result: 'failed',
        text: `The key may not ${action} ${name}. Grant it ${permission}.`,
      };
    const text = `This server has no IAM to say whether Nixie may ${action} ${name}.`;
    return { need, result: 'unknown', text };
  } catch (error) {
    const isLasting =
      error instanceof Refusal && /authentication|configuration/.test(error.category);
    if (!isLasting) throw error;
    return { need, result: 'failed', text: error.message };
  }
}

function needToPublish(name: string): Need {
  return { need: 'replay', name, permission: 'pubsub.topics.publish', action: 'publish to' };
}

/** Nothing on a dead letter topic says who forwards to it, so the project's subscriptions are searched. */
async function findSources(
  client: Client,
  { name, topic }: Subscription,
): Promise<Subscription[] | null> {
  const all = await listProjectSubscriptions(client, projectOf(name)).catch(
    nullIf('PERMISSION_DENIED'),
  );
  return all && all.filter(({ deadLetterPolicy }) => deadLetterPolicy?.deadLetterTopic === topic);
}

function describeUntried(sources: Subscription[] | null, hasTopics: boolean): string | null {
  if (sources === null)
    return 'Without pubsub.subscriptions.list, Nixie cannot find the source topics to try them.';
  if (sources.length > MAX_SOURCES)
    return `Only ${MAX_SOURCES} of the ${sources.length} source subscriptions were tried.`;
  return hasTopics
    ? null
    : 'No subscription in this project has this topic as its dead letter topic.';
}

export async function checkNeeds(
  client: Client,
  own: Subscription,
  originTopic: string | undefined,
): Promise<Check[]> {
  const sources = await findSources(client, own);
  const tried = sources?.slice(0, MAX_SOURCES) ?? [];
  const topics = [...new Set([originTopic ?? '', ...tried.map(({ topic }) => topic)])].filter(
    isTopic,
  );
  const consume = { name: own.name, permission: 'pubsub.subscriptions.consume' };
  const needs: Need[] = [
    { need: 'read', ...consume, action: 'pull from' },
    { need: 'remove', ...consume, action: 'acknowledge the messages of' },
    ...tried.map(({ name }): Need => ({
      need: 'replay',
      name,
      permission: 'pubsub.subscriptions.get',
      action: 'look up the topic of',
    })),
    ...topics.map(needToPublish),
  ];
  const checks = await Promise.all(needs.map((need) => check(client, need)));
  const text = describeUntried(sources, topics.length > 0);
  return text === null ? checks : [...checks, { need: 'replay', result: 'unknown', text }];
}

export function findReturnRisk(subscription: Subscription): ReturnRisk | null {
  if (subscription.deadLetterPolicy?.deadLetterTopic) {
    const text =
      'This subscription has a dead letter topic of its own, and each look would count as a failed delivery.';
    return { text, mayLose: true };
  }
  if (!subscription.enableMessageOrdering) return null;
  const text =
    'This subscription is ordered, so a message that stays holds up the later ones with its key.';
  return { text, mayLose: false };
}
