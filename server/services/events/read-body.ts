import { enforce, type Actor } from '@/domain/access';
import { readEventBodySchema } from '@/domain/event';
import { parseInput } from '@/domain/input';
import { maskBody } from '@/domain/masking';
import type { Context } from '../context';
import type { BodyReply } from '../dead-letters/read-body';
import { accessEvent, loadPayload } from './payload';

export async function readEventBody(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<BodyReply> {
  const { key, readPayload, mask } = await accessEvent(ctx.db, actor, id);
  enforce(readPayload);
  const { maxBytes } = parseInput(readEventBodySchema, input);
  const { body } = await loadPayload(ctx.db, key);
  const { bytes, masked } = mask ? maskBody(body, mask) : { bytes: body, masked: false };
  const name = `event-${key}${masked ? '-masked' : ''}`;
  return { bytes: bytes.subarray(0, maxBytes), sizeBytes: bytes.length, masked, name };
}
