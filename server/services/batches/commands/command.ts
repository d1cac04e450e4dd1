import type { z } from 'zod';
import type { BatchRow } from '@/db/schema';
import {
  enforce,
  requireUser,
  type Actor,
  type ServiceActor,
  type UserActor,
} from '@/domain/access/abilities';
import type { BatchCommand, BatchDetail } from '@/domain/batches/replies';
import { requireBatchAccess } from '@/domain/batches/requester';
import { permitActor, permitInState } from '@/domain/batches/rules';
import { parseId, parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { underLock, type Locked } from '../../destinations/lock';
import { loadBatch, updateBatch } from '../../lifecycle/holders/batch-row';
import type { Context } from '../../platform/context';
import { FOR_MANY_ROWS } from '../../platform/snapshot';
import { seeThrough, type Patience } from '../jobs/step';
import { loadPeople, type BatchPeople } from '../views/view';
import { loadBatchMasker } from './reason';

export interface CommandCall<Input> {
  locked: Locked;
  batch: BatchRow;
  people: BatchPeople;
  actor: UserActor | ServiceActor;
  input: Input;
}

export type CommandService = (
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
  patience?: Patience,
) => Promise<BatchDetail>;

/** What every command on a batch shares: lock, permission, input and state, in that order. */
export function batchCommand<Schema extends z.ZodType<{ reason?: string }>>(
  command: BatchCommand,
  schema: Schema,
  run: (call: CommandCall<z.output<Schema>>) => Promise<void>,
): CommandService {
  return async (ctx, caller, id, given, patience) => {
    const actor = caller.kind === 'service' && caller.maker ? caller : requireUser(caller);
    const found = await loadBatch(ctx.db, parseId(id, 'batch'));
    requireBatchAccess(actor, 'view', found);

    await underLock(ctx, found.destination, async (locked) => {
      const { tx } = locked;
      await tx.execute(FOR_MANY_ROWS);
      const batch = await loadBatch(tx, found.id);
      const people = (await loadPeople(tx, [batch]))(batch);
      enforce(permitActor(actor, command, people));
      const input = parseInput(schema, given);
      // The deadline binds from its instant, not from when the worker next looks.
      const status =
        batch.expiresAt !== null && batch.expiresAt <= locked.now ? 'expired' : batch.status;
      const inState = permitInState(actor, command, { ...people, status });
      if (!inState.allowed) {
        const why = status === 'voided' ? ` ${batch.statusReason}` : '';
        throw new Problem('conflict', inState.reason + why);
      }
      // Submitting is what puts a draft's own reason on record.
      if (command === 'submit') input.reason ??= batch.reason;
      const recorded = !['preparing', 'draft'].includes(batch.status) || command === 'submit';
      if (input.reason) {
        const mask = await loadBatchMasker(tx, actor, { batch, recorded });
        input.reason = await mask(input.reason);
        if (command === 'submit' && batch.q)
          await updateBatch(tx, batch.id, { q: await mask(batch.q, 'query') });
      }
      await run({ locked, batch, people, actor, input });
    });
    return seeThrough(ctx, actor, found.id, patience);
  };
}
