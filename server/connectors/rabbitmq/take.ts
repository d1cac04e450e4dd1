import type { Channel, ConsumeMessage, GetMessage } from 'amqplib';
import { withinMs } from '../broker-failure';

const BURST_SIZE = 20;
const BURST_MS = 1000;

export type Take = () => Promise<GetMessage | false>;

/**
 * A quorum queue with a single active consumer refuses `get`. There Nixie is a consumer for a few
 * messages at a time, so that the broker still hands out little beyond the page that is being stored.
 */
export function takeInBursts(channel: Channel, queue: string): Take {
  const waiting: ConsumeMessage[] = [];
  let beyond = 0;

  async function consume(): Promise<void> {
    const { messageCount } = await channel.checkQueue(queue);
    const wanted = Math.min(messageCount, BURST_SIZE);
    beyond = messageCount - wanted;
    if (wanted === 0) return;
    await channel.prefetch(wanted);
    let fill = (): void => undefined;
    const full = new Promise<void>((resolve) => (fill = resolve));
    const { consumerTag } = await channel.consume(queue, (message) => {
      if (!message || waiting.push(message) >= wanted) fill();
    });
    // None comes while another consumer is the active one.
    await withinMs(BURST_MS, full).catch(() => undefined);
    await channel.cancel(consumerTag);
  }

  return async () => {
    if (waiting.length === 0) await consume();
    const message = waiting.shift();
    if (!message) return false;
    return { ...message, fields: { ...message.fields, messageCount: waiting.length + beyond } };
  };
}
