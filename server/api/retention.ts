import { page } from '@/domain/common/reply-parts';
import { retentionPreview } from '@/domain/destinations/replies';
import {
  listLegalHoldsSchema,
  previewRetentionSchema,
  retentionDecisionSchema,
} from '@/domain/destinations/retention';
import { deadLetter, eventDetail } from '@/domain/events/replies';
import { destinationDetail } from '@/domain/setup/destination-replies';
import { deadLetterDetail } from '@/domain/triage/replies';
import { eraseDeadLetter, eraseEvent } from '@/server/services/operations/retention/erase';
import {
  changeDestinationHold,
  changeItemHold,
  listLegalHolds,
} from '@/server/services/operations/retention/hold';
import { previewRetention } from '@/server/services/operations/retention/preview';
import { route, tagged } from './route';

const DECISION = { access: 'configure', body: retentionDecisionSchema } as const;

export const retentionRoutes = tagged('Retention', {
  previewRetention: route('GET /destinations/:slug/retention-preview', {
    summary: 'Count what a retention time would prune',
    access: 'configure',
    query: previewRetentionSchema,
    example: { days: 30 },
    reply: retentionPreview,
    handle: ({ ctx, actor, params, query }) => previewRetention(ctx, actor, params.slug, query),
  }),
  placeDestinationHold: route('POST /destinations/:slug/legal-hold', {
    summary: 'Place a legal hold on a destination',
    description: 'Nothing at the destination is pruned or erased until the hold is released.',
    ...DECISION,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) =>
      changeDestinationHold(ctx, actor, params.slug, 'placed', body),
  }),
  releaseDestinationHold: route('POST /destinations/:slug/legal-hold/release', {
    summary: 'Release a destination’s legal hold',
    ...DECISION,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) =>
      changeDestinationHold(ctx, actor, params.slug, 'released', body),
  }),
  placeDeadLetterHold: route('POST /dead-letters/:id/legal-hold', {
    summary: 'Place a legal hold on a dead letter',
    description: 'The item is not pruned or erased until the hold is released.',
    ...DECISION,
    reply: deadLetterDetail,
    handle: ({ ctx, actor, params, body }) => changeItemHold(ctx, actor, params.id, 'placed', body),
  }),
  releaseDeadLetterHold: route('POST /dead-letters/:id/legal-hold/release', {
    summary: 'Release a dead letter’s legal hold',
    ...DECISION,
    reply: deadLetterDetail,
    handle: ({ ctx, actor, params, body }) =>
      changeItemHold(ctx, actor, params.id, 'released', body),
  }),
  listLegalHolds: route('GET /legal-holds', {
    summary: 'List the dead letters that have a legal hold',
    description: 'It leaves out items that are held only through their destination.',
    access: 'view',
    query: listLegalHoldsSchema,
    reply: page(deadLetter),
    handle: ({ ctx, actor, query }) => listLegalHolds(ctx, actor, query),
  }),
  eraseDeadLetter: route('POST /dead-letters/:id/erase', {
    summary: 'Erase a closed dead letter’s bodies',
    description:
      'This cannot be undone. If other destinations keep its event, the reply names that in `sharedEventKey`.',
    keywords: 'gdpr delete',
    ...DECISION,
    reply: deadLetterDetail,
    handle: ({ ctx, actor, params, body }) => eraseDeadLetter(ctx, actor, params.id, body),
  }),
  eraseEvent: route('POST /events/:key/erase', {
    summary: 'Erase a received event’s body at every destination',
    description:
      'It erases the event’s dead letters too, and cannot be undone. You must be an admin in all their teams.',
    keywords: 'gdpr',
    ...DECISION,
    reply: eventDetail,
    handle: ({ ctx, actor, params, body }) => eraseEvent(ctx, actor, params.key, body),
  }),
});
