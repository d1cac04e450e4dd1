import {
  saveCorrectionSchema,
  undoBatchSchema,
  undoRevisionSchema,
} from '@/domain/batches/bulk-correction';
import { correctionSample, savedReply } from '@/domain/batches/correction-replies';
import { batchDetail } from '@/domain/batches/replies';
import { MAX_REQUEST_BYTES } from '@/domain/common/limits';
import { page } from '@/domain/common/reply-parts';
import { contractCheck } from '@/domain/destinations/replies';
import { correctionShape, editShape } from '@/domain/setup/request-shapes';
import { deadLetterDetail } from '@/domain/triage/replies';
import { draftUndo } from '@/server/services/batches/commands/draft-correction';
import { checkEdit } from '@/server/services/batches/corrections/check-edit';
import { correctDeadLetter } from '@/server/services/batches/corrections/correct';
import { listSamples } from '@/server/services/batches/corrections/samples';
import {
  getSavedCorrection,
  removeSavedCorrection,
  saveCorrection,
} from '@/server/services/batches/corrections/saved';
import { undoRevision } from '@/server/services/batches/corrections/undo-revision';
import { getDeadLetter } from '@/server/services/insight/dead-letters/get';
import { asPreferred } from './prefer';
import { route, tagged } from './route';

export const correctionRoutes = tagged('Corrections', {
  correctDeadLetter: route('POST /dead-letters/:id/revisions', {
    summary: 'Correct a dead letter',
    description:
      'Adds a revision, which later replays send. The original is kept. Give `patch`, `body` or `bodyBase64`, and `headers` if they change too.',
    keywords: 'edit fix payload',
    access: 'operate',
    body: correctionShape,
    example: {
      baseRevision: 0,
      reason: 'Add the currency',
      patch: [{ op: 'add', path: '/currency', value: 'EUR' }],
    },
    maxBytes: MAX_REQUEST_BYTES,
    status: 201,
    reply: deadLetterDetail,
    async handle({ ctx, actor, params, bytes }) {
      const bodies = await correctDeadLetter(ctx, actor, params.id, bytes);
      return getDeadLetter(ctx, actor, params.id, bodies);
    },
  }),
  checkEdit: route('POST /dead-letters/:id/check', {
    summary: 'Check an edit against the contract',
    description:
      'Returns where the edited body would break the destination’s contract. Nothing is saved.',
    keywords: 'validate',
    access: 'operate',
    body: editShape,
    example: { baseRevision: 0, patch: [{ op: 'add', path: '/currency', value: 'EUR' }] },
    maxBytes: MAX_REQUEST_BYTES,
    reply: contractCheck,
    handle: ({ ctx, actor, params, bytes }) => checkEdit(ctx, actor, params.id, bytes),
  }),
  undoRevision: route('POST /dead-letters/:id/undo', {
    summary: 'Undo the latest correction',
    description: 'Adds a revision with the bytes that the item had before.',
    keywords: 'revert',
    access: 'operate',
    body: undoRevisionSchema,
    example: { baseRevision: 1, reason: 'The currency was wrong' },
    status: 201,
    reply: deadLetterDetail,
    async handle({ ctx, actor, params, body }) {
      await undoRevision(ctx, actor, params.id, body);
      return getDeadLetter(ctx, actor, params.id);
    },
  }),
  listSamples: route('GET /batches/:id/samples', {
    summary: 'List samples of a bulk correction',
    description: 'Returns up to three bodies, before and after.',
    keywords: 'diff',
    access: 'operate',
    reply: page(correctionSample),
    handle: ({ ctx, actor, params }) => listSamples(ctx, actor, params.id),
  }),
  draftUndo: route('POST /batches/:id/undo', {
    summary: 'Draft the undoing of a bulk correction',
    description:
      'Returns a draft that gives each item the bytes that it had before. It skips items that were corrected again, or whose correction has been sent. Submit it like any batch.',
    keywords: 'revert',
    access: 'operate',
    body: undoBatchSchema,
    status: [201, 202],
    reply: batchDetail,
    handle: ({ c, ctx, actor, params, body }) =>
      asPreferred(c, (patience) => draftUndo(ctx, actor, params.id, body, patience)),
  }),
  getSavedCorrection: route('GET /groups/:id/correction', {
    summary: 'Read a group’s saved correction',
    description:
      'Returns the steps, and how many items still need them. `correction` is null if none is saved.',
    access: 'view',
    reply: savedReply,
    handle: ({ ctx, actor, params }) => getSavedCorrection(ctx, actor, params.id),
  }),
  saveCorrection: route('PUT /groups/:id/correction', {
    summary: 'Save a correction on a group',
    description:
      'Keeps a batch’s steps for the group’s later items, in place of any that were saved before.',
    access: 'operate',
    body: saveCorrectionSchema,
    reply: savedReply,
    handle: ({ ctx, actor, params, body }) => saveCorrection(ctx, actor, params.id, body),
  }),
  removeSavedCorrection: route('DELETE /groups/:id/correction', {
    summary: 'Remove a group’s saved correction',
    access: 'operate',
    reply: savedReply,
    handle: ({ ctx, actor, params }) => removeSavedCorrection(ctx, actor, params.id),
  }),
});
