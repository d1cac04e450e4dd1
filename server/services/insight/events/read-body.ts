import { enforce, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { readEventBodySchema } from '@/domain/events/event';
import { recordRead } from '../../audit/record-read';
import { bodyOfEvent } from '../../lifecycle/masks/event-masks';
import { accessEvent, loadPayload } from '../../lifecycle/masks/event-payload';
import { showBody, showStored } from '../../lifecycle/masks/tasks';
import type { Context } from '../../platform/context';
import { toBodyReply, type BodyReply } from '../dead-letters/read-body';
import { auditEvent } from './audit';

export async function readEventBody(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<BodyReply> {
  const { key, event, routes, readPayload, mask, revealedUntil } = await accessEvent(
    ctx.db,
    actor,
    id,
  );
  enforce(readPayload);
  const { decoded, maxBytes } = parseInput(readEventBodySchema, input);
  const body = bodyOfEvent(routes, event.type, await loadPayload(ctx.db, key));
  const shown = await (decoded ? showBody : showStored)(body, mask);
  const { masked } = shown;
  const name = `event-${key}${masked ? '-masked' : ''}`;
  await recordRead(ctx, actor, {
    noun: 'event',
    name,
    maxBytes,
    guarded: routes.some((route) => route.sensitivity !== 'standard') || revealedUntil !== null,
    write: (tx, action) =>
      auditEvent(tx, actor, { event, routes }, { action, details: { masked } }),
  });
  return toBodyReply(shown, name, maxBytes);
}
