import { confirmationSchema, sendAgainSchema } from '@/domain/batches/confirmation';
import { confirmationResult, sendAgainResult } from '@/domain/batches/replies';
import { redeliver, sendNow } from '@/server/services/batches/commands/send-again';
import { confirmEvent } from '@/server/services/ingest/confirm';
import { route, tagged } from './route';

export const deliveryRoutes = tagged('Deliveries', {
  confirmEvent: route('POST /confirmations', {
    summary: 'Confirm that an event was processed, or failed',
    description:
      'A receiver calls this after it has accepted an event. Name the event by `event` or by `webhookId`. A confirmation may come early, late or twice. An unknown event is a 404, and one that was never attempted is a 409.',
    keywords: 'callback ack',
    access: ['configure', 'scope:confirm'],
    body: confirmationSchema,
    example: {
      destination: 'billing',
      event: { source: 'shop', id: 'evt_1' },
      outcome: 'processed',
    },
    repeatable: true,
    reply: confirmationResult,
    handle: ({ ctx, actor, body }) => confirmEvent(ctx, actor, body),
  }),
  sendNow: route('POST /events/:key/destinations/:slug/send-now', {
    summary: 'Send a waiting event now',
    description:
      'Ends a live delivery’s wait for its next retry. Where a replay would need approval, it drafts that replay instead, and returns it as `batch`.',
    access: 'operate',
    body: sendAgainSchema,
    reply: sendAgainResult,
    handle: ({ ctx, actor, params, body }) => sendNow(ctx, actor, params.key, params.slug, body),
  }),
  redeliver: route('POST /events/:key/destinations/:slug/redeliver', {
    summary: 'Deliver an event again',
    description:
      'For a received event whose delivery has ended. It drafts a replay and returns it as `batch`. Nothing is sent until you submit that.',
    keywords: 'resend redeliver webhook',
    access: 'operate',
    body: sendAgainSchema,
    reply: sendAgainResult,
    handle: ({ ctx, actor, params, body }) => redeliver(ctx, actor, params.key, params.slug, body),
  }),
});
