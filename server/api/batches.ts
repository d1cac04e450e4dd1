import {
  approveSchema,
  changeBatchSchema,
  listBatchesSchema,
  listBatchItemsSchema,
  optionalReasonSchema,
  rejectSchema,
  submitSchema,
} from '@/domain/batches/requests';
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
    summary: 'Draft a replay, discard or other batch',
    description:
      'Every action on dead letters is a batch, even for one item. This freezes the selection and returns a preview. Nothing is sent or changed until you submit the draft, which expires after an hour.\n\nA batch covers one destination and one owner. A wider selection gets a 422 whose `destinations` has a `q` and a `count` for each part.',
    keywords:
      'replay retry redrive requeue resend reprocess resubmit discard delete purge drop restore resolve move give back bulk dlq message dead letter',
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
    summary: 'List replays and other batches',
    description:
      'The newest come first. Use `status=awaiting_approval` for those that wait for approval.',
    keywords: 'history pending',
    access: ['view', 'scope:replay'],
    query: listBatchesSchema,
    reply: page(batch),
    handle: ({ ctx, actor, query }) => listBatches(ctx, actor, query),
  }),
  getBatch: route('GET /batches/:id', {
    summary: 'Read a batch’s preview and progress',
    description:
      'Returns the preview, the counts of outcomes, the rate, and in `can` what you may do. The counts always add up to `total`.',
    keywords: 'replay status',
    access: ['view', 'scope:replay'],
    reply: batchDetail,
    handle: ({ ctx, actor, params }) => getBatch(ctx, actor, params.id),
  }),
  changeBatch: route('PATCH /batches/:id', {
    summary: 'Change a draft, or the rate of a replay',
    description: 'Once a batch is submitted, only `pace.ratePerSecond` can change.',
    keywords: 'throttle speed',
    access: 'operate',
    body: changeBatchSchema,
    example: { pace: { ratePerSecond: 5 } },
    ...stepped(changeBatch),
  }),
  listBatchItems: route('GET /batches/:id/items', {
    summary: 'List the items of a batch',
    description: 'Returns each item’s outcome, and the reason for it.',
    access: ['view', 'scope:replay'],
    query: listBatchItemsSchema,
    reply: page(batchItem),
    handle: ({ ctx, actor, params, query }) => listBatchItems(ctx, actor, params.id, query),
  }),
  submitBatch: route('POST /batches/:id/submit', {
    summary: 'Submit a draft, to start the replay or other action',
    description:
      'Only the person who drafted it can. The batch takes hold of its items, skipping any that changed since the preview. Then it starts, or waits up to 3 days for approval.',
    keywords: 'replay retry redrive requeue resend discard run',
    access: ['operate', 'scope:replay'],
    body: submitSchema,
    ...stepped(submitBatch),
  }),
  approveBatch: route('POST /batches/:id/approve', {
    summary: 'Approve a batch',
    description:
      'You cannot approve a batch that you requested, or one with an item that you corrected. It starts once it has all the approvals that it needs.',
    keywords: 'approve approval replay',
    access: 'approve',
    body: approveSchema,
    ...stepped(approveBatch),
  }),
  rejectBatch: route('POST /batches/:id/reject', {
    summary: 'Reject a batch',
    description: 'Ends a batch that waits for approval, and frees its items.',
    keywords: 'approval deny',
    access: 'approve',
    body: rejectSchema,
    example: { reason: 'These were refunded by hand' },
    ...stepped(rejectBatch),
  }),
  pauseBatch: route('POST /batches/:id/pause', {
    summary: 'Pause a batch',
    description: 'Stops sending, and keeps holding the items. A paused batch expires after 7 days.',
    keywords: 'pause replay',
    access: ['operate', 'scope:replay'],
    body: optionalReasonSchema,
    reply: batchDetail,
    handle: ({ ctx, actor, params, body }) => pauseBatch(ctx, actor, params.id, body),
  }),
  resumeBatch: route('POST /batches/:id/resume', {
    summary: 'Resume a batch',
    description: 'A replay that ramps up starts its ramp again.',
    keywords: 'resume replay continue',
    access: 'operate',
    body: optionalReasonSchema,
    ...stepped(resumeBatch),
  }),
  cancelBatch: route('POST /batches/:id/cancel', {
    summary: 'Cancel a batch',
    description: 'Frees the items that have not been sent. What it has already done stays done.',
    keywords: 'replay stop abort',
    access: ['operate', 'scope:replay'],
    body: optionalReasonSchema,
    ...stepped(cancelBatch),
  }),
});
