import {
  approveSchema,
  changeBatchSchema,
  listBatchesSchema,
  listBatchItemsSchema,
  optionalReasonSchema,
  rejectSchema,
  submitSchema,
} from '@/domain/batches/batch';
import { batch, batchDetail, batchItem } from '@/domain/batches/replies';
import { page } from '@/domain/common/reply-parts';
import { newBatchShape } from '@/domain/setup/request-shapes';
import { approveBatch, rejectBatch } from '@/server/services/batches/commands/approve';
import { changeBatch } from '@/server/services/batches/commands/change';
import type { CommandService } from '@/server/services/batches/commands/command';
import { cancelBatch, pauseBatch, resumeBatch } from '@/server/services/batches/commands/control';
import { draftBatch } from '@/server/services/batches/commands/draft';
import { draftCorrection } from '@/server/services/batches/commands/draft-correction';
import { submitBatch } from '@/server/services/batches/commands/submit';
import { getBatch } from '@/server/services/batches/views/get';
import { listBatches, listBatchItems } from '@/server/services/batches/views/list';
import { asPreferred } from './prefer';
import { route, tagged, type JsonAnswer } from './route';

/** The part of a route for a command that may have to work through all of a batch's items. */
function stepped(command: CommandService): JsonAnswer<'POST /:id', typeof batchDetail> {
  return {
    status: [200, 202],
    reply: batchDetail,
    handle: ({ c, ctx, actor, params, body }) =>
      asPreferred(c, (patience) => command(ctx, actor, params.id, body, patience)),
  };
}

export const batchRoutes = tagged('Batches', {
  draftBatch: route('POST /batches', {
    summary: 'Draft a batch',
    description:
      'Freezes the selection and previews it. Nothing is sent or changed until the draft is submitted.',
    access: ['operate', 'scope:replay'],
    body: newBatchShape,
    example: { action: 'replay', q: 'destination:billing state:open', reason: 'Billing is back' },
    status: [201, 202],
    reply: batchDetail,
    handle: ({ c, ctx, actor, body, bytes }) => {
      const isCorrection = (body as { action?: unknown } | null)?.action === 'correct';
      return asPreferred(c, (patience) =>
        isCorrection
          ? draftCorrection(ctx, actor, body, bytes, patience)
          : draftBatch(ctx, actor, body, patience),
      );
    },
  }),
  listBatches: route('GET /batches', {
    summary: 'List batches',
    access: ['view', 'scope:replay'],
    query: listBatchesSchema,
    reply: page(batch),
    handle: ({ ctx, actor, query }) => listBatches(ctx, actor, query),
  }),
  getBatch: route('GET /batches/:id', {
    summary: 'Read a batch',
    access: ['view', 'scope:replay'],
    reply: batchDetail,
    handle: ({ ctx, actor, params }) => getBatch(ctx, actor, params.id),
  }),
  changeBatch: route('PATCH /batches/:id', {
    summary: 'Change a draft, or the rate of a replay',
    access: 'operate',
    body: changeBatchSchema,
    ...stepped(changeBatch),
  }),
  listBatchItems: route('GET /batches/:id/items', {
    summary: 'List the items of a batch',
    access: ['view', 'scope:replay'],
    query: listBatchItemsSchema,
    reply: page(batchItem),
    handle: ({ ctx, actor, params, query }) => listBatchItems(ctx, actor, params.id, query),
  }),
  submitBatch: route('POST /batches/:id/submit', {
    summary: 'Submit a draft',
    description: 'The batch starts, or waits for approval.',
    access: ['operate', 'scope:replay'],
    body: submitSchema,
    ...stepped(submitBatch),
  }),
  approveBatch: route('POST /batches/:id/approve', {
    summary: 'Approve a batch',
    description:
      'Nobody approves their own batch. `planHash` binds the approval to the plan that was read.',
    access: 'approve',
    body: approveSchema,
    ...stepped(approveBatch),
  }),
  rejectBatch: route('POST /batches/:id/reject', {
    summary: 'Reject a batch',
    access: 'approve',
    body: rejectSchema,
    ...stepped(rejectBatch),
  }),
  pauseBatch: route('POST /batches/:id/pause', {
    summary: 'Pause a batch',
    access: ['operate', 'scope:replay'],
    body: optionalReasonSchema,
    reply: batchDetail,
    handle: ({ ctx, actor, params, body }) => pauseBatch(ctx, actor, params.id, body),
  }),
  resumeBatch: route('POST /batches/:id/resume', {
    summary: 'Resume a batch',
    access: 'operate',
    body: optionalReasonSchema,
    ...stepped(resumeBatch),
  }),
  cancelBatch: route('POST /batches/:id/cancel', {
    summary: 'Cancel a batch',
    access: ['operate', 'scope:replay'],
    body: optionalReasonSchema,
    ...stepped(cancelBatch),
  }),
});
