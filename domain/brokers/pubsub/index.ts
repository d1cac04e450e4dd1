import { requiredText } from '../../common/input';
import type { FieldError } from '../../common/replies';
import { QUEUE_COMPLETIONS, type BrokerAddress, type BrokerKind } from '../kind';
import { sortPubsubHeaders, sortReturningHeaders } from './headers';
import { isSubscription, isTopic, shortenName, SUBSCRIPTION_HELP, TOPIC_HELP } from './names';

function refuse({ url, queue }: BrokerAddress): FieldError | null {
  if (new URL(url).pathname !== '/')
    return { field: 'url', message: 'Give the endpoint alone, with no path' };
  if (isSubscription(queue)) return null;
  const message = isTopic(queue) ? 'This is a topic. Give a subscription to it' : SUBSCRIPTION_HELP;
  return { field: 'queue', message };
}

export const PUBSUB: BrokerKind = {
  label: 'Google Pub/Sub',
  summary: 'A subscription to a dead letter topic. Replays go to the source topic.',
  removes: true,
  collecting:
    'Collecting acknowledges the messages of this subscription, each one only after Nixie has stored it. To leave it as it is, make a second subscription to the dead letter topic for Nixie.',
  giveBack: {
    text: 'It is published to the dead letter topic again, with a new id and publish time. Every subscription of that topic gets it. The collector leaves it there, and stops reading a subscription that is ordered or has a dead letter topic of its own.',
    sortHeaders: sortReturningHeaders,
  },
  ports: { 'https:': 443, 'http:': 80 },
  urlParameters: [],
  url: {
    label: 'Endpoint',
    hint: 'Or a region’s endpoint, or an emulator’s address.',
    example: 'https://pubsub.googleapis.com',
  },
  queue: {
    label: 'Subscription',
    hint: 'A pull subscription to the dead letter topic.',
    example: 'projects/shop/subscriptions/orders-dead',
  },
  options: {
    originQueue: {
      label: 'Origin topic',
      hint: 'Where to replay messages whose source topic cannot be looked up.',
      example: 'projects/shop/topics/orders',
      schema: requiredText(500).refine(isTopic, TOPIC_HELP),
    },
  },
  credentials: {
    serviceAccountKey: {
      label: 'Service account key',
      hint: 'Paste the whole JSON file. An emulator needs none.',
    },
  },
  refuse,
  // Every region's endpoint serves every subscription.
  locate: ({ url, queue }) => ({
    servers: new URL(url).hostname.endsWith('.googleapis.com') ? ['googleapis.com'] : [],
    space: '',
    queue,
  }),
  shortenQueue: shortenName,
  replay: {
    text: 'A replay publishes the message to this topic, for all of its subscriptions, and counts once Pub/Sub has accepted it.',
    completions: QUEUE_COMPLETIONS,
    hasSubscriptions: true,
    sortHeaders: sortPubsubHeaders,
  },
};
