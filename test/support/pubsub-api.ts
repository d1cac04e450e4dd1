export interface PubsubMessage {
  data?: string;
  attributes?: Record<string, string>;
  orderingKey?: string;
  messageId?: string;
}

/** Calls a test server's REST API, with none of Nixie's code. */
export function createPubsubApi(endpoint: string) {
  async function call(method: string, path: string, body?: object) {
    const response = await fetch(`${endpoint}/v1/${path}`, {
      method,
      headers: { 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const reply = await response.json();
    if (!response.ok) throw new Error(`${method} ${path}: ${JSON.stringify(reply)}`);
    return reply;
  }
  return {
    call,
    publish: (topic: string, messages: PubsubMessage[]) =>
      call('POST', `${topic}:publish`, { messages }),
    async pull(
      name: string,
      maxMessages = 1000,
    ): Promise<{ ackId: string; message: PubsubMessage }[]> {
      const reply = await call('POST', `${name}:pull`, { maxMessages, returnImmediately: true });
      return reply.receivedMessages ?? [];
    },
    async settle(name: string, received: { ackId: string }[], isDone = true) {
      if (received.length === 0) return;
      const ackIds = received.map(({ ackId }) => ackId);
      if (isDone) await call('POST', `${name}:acknowledge`, { ackIds });
      else await call('POST', `${name}:modifyAckDeadline`, { ackIds, ackDeadlineSeconds: 0 });
    },
  };
}
