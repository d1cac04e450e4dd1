import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const IDLE_PULL_MS = 20_000;

type Reply = [status: number, body: object];

interface Entry {
  message: { attributes?: object; publishTime: string };
  deliveries: number;
  dueAt: number;
}

export function refusal(code: number, status: string, message: string): Reply {
  return [code, { error: { code, message, status } }];
}

/** Pub/Sub's REST API, as far as the tests use it, with the replies that Google's emulator gives. */
function createService() {
  const topics = new Set<string>();
  const subscriptions = new Map<string, { settings; entries: Set<Entry> }>();
  const leases = new Map<string, Entry>();
  let lastId = 0;

  function listOf(topic: string) {
    return [...subscriptions.values()].filter(({ settings }) => settings.topic === topic);
  }

  function publish(topic: string, given: object) {
    const message = {
      ...given,
      messageId: String(++lastId),
      publishTime: new Date().toISOString(),
    };
    for (const { entries } of listOf(topic)) entries.add({ message, deliveries: 0, dueAt: 0 });
    return message.messageId;
  }

  function forward(name: string, { message, deliveries }: Entry, topic: string) {
    const [, project, , subscription] = name.split('/');
    const attributes = {
      ...message.attributes,
      CloudPubSubDeadLetterSourceDeliveryCount: String(deliveries),
      CloudPubSubDeadLetterSourceSubscription: subscription,
      CloudPubSubDeadLetterSourceSubscriptionProject: project,
      CloudPubSubDeadLetterSourceTopicPublishTime: message.publishTime,
    };
    publish(topic, { ...message, attributes });
  }

  function take(name: string, most: number) {
    const { settings, entries } = subscriptions.get(name) ?? { entries: new Set<Entry>() };
    const policy = settings?.deadLetterPolicy;
    const received = [];
    for (const entry of entries) {
      if (received.length === most) break;
      if (entry.dueAt > Date.now()) continue;
      if (policy && entry.deliveries >= policy.maxDeliveryAttempts) {
        entries.delete(entry);
        forward(name, entry, policy.deadLetterTopic);
        continue;
      }
      entry.deliveries += 1;
      entry.dueAt = Date.now() + settings.ackDeadlineSeconds * 1000;
      const ackId = `${name}:${++lastId}`;
      leases.set(ackId, entry);
      received.push({ ackId, message: entry.message, deliveryAttempt: policy && entry.deliveries });
    }
    return received;
  }

  async function pull(name: string, { maxMessages, returnImmediately }): Promise<Reply> {
    const endsAt = Date.now() + (returnImmediately ? 0 : IDLE_PULL_MS);
    for (;;) {
      const receivedMessages = take(name, maxMessages);
      if (receivedMessages.length > 0) return [200, { receivedMessages }];
      if (Date.now() >= endsAt) return [200, {}];
      await setTimeout(20, undefined, { ref: false });
    }
  }

  function atTopic(method: string, name: string, action: string, body): Reply {
    if (method === 'PUT') topics.add(name);
    if (action === '/subscriptions')
      return [200, { subscriptions: listOf(name).map(({ settings }) => settings.name) }];
    if (!topics.has(name)) return refusal(404, 'NOT_FOUND', 'Topic not found');
    if (method === 'DELETE') {
      topics.delete(name);
      for (const { settings } of listOf(name)) settings.topic = '_deleted-topic_';
    }
    if (action !== ':publish') return [200, { name }];
    if (body.messages.some(({ data, attributes = {} }) => !data && !Object.keys(attributes).length))
      return refusal(400, 'INVALID_ARGUMENT', 'Some messages are empty');
    return [200, { messageIds: body.messages.map((message) => publish(name, message)) }];
  }

  function atSubscription(method: string, name: string, action: string, body) {
    if (method === 'PUT') {
      const settings = { name, pushConfig: {}, ackDeadlineSeconds: 10, ...body };
      subscriptions.set(name, { settings, entries: new Set() });
    }
    const subscription = subscriptions.get(name);
    if (!subscription) return refusal(404, 'NOT_FOUND', 'Subscription does not exist');
    if (method === 'DELETE') subscriptions.delete(name);
    if (action === '') return [200, subscription.settings] as Reply;
    if (action === ':pull') return pull(name, body);
    if (body.ackIds.length === 0) return refusal(400, 'INVALID_ARGUMENT', 'No ack ids specified.');
    for (const ackId of body.ackIds) {
      const entry = leases.get(ackId);
      if (action === ':acknowledge') subscription.entries.delete(entry);
      else if (entry) entry.dueAt = Date.now() + body.ackDeadlineSeconds * 1000;
      if (!body.ackDeadlineSeconds) leases.delete(ackId);
    }
    return [200, {}] as Reply;
  }

  return async (method: string, url: string, body): Promise<Reply> => {
    const [, project, kind, id, action = ''] =
      /^\/v1\/(projects\/[^/]+)\/(\w+)(\/[^/:?]+)?([:/]\w+)?/.exec(decodeURIComponent(url));
    if (action === ':testIamPermissions')
      return [501, { error: { code: 501, status: 'UNIMPLEMENTED' } }];
    if (id)
      return (kind === 'topics' ? atTopic : atSubscription)(
        method,
        `${project}/${kind}${id}`,
        action,
        body,
      );
    const all = [...subscriptions.values()].map(({ settings }) => settings);
    return [200, { subscriptions: all.filter(({ name }) => name.startsWith(`${project}/`)) }];
  };
}

/** It does not keep its process alive. */
export async function startScriptedPubsub() {
  const answer = createService();
  const server = createServer(async (request, response) => {
    const sent = await text(request).catch(() => null);
    if (sent === null) return;
    const [status, body] = await answer(request.method, request.url, JSON.parse(sent || '{}'));
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  server.keepAliveTimeout = 0;
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
