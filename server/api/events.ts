import { page } from '@/domain/common/reply-parts';
import { revealSchema } from '@/domain/events/dead-letter-input';
import { listEventsSchema, readEventBodySchema } from '@/domain/events/event';
import { eventDetail, receivedEvent, revealed } from '@/domain/events/replies';
import { getEvent } from '@/server/services/insight/events/get';
import { listEvents } from '@/server/services/insight/events/list';
import { readEventBody } from '@/server/services/insight/events/read-body';
import { revealEvent } from '@/server/services/insight/events/reveal';
import { replyWithBody } from './body-reply';
import { route, tagged } from './route';

export const eventRoutes = tagged('Events', {
  listEvents: route('GET /events', {
    summary: 'List received events',
    description: 'These are the webhooks that endpoints received, newest first.',
    access: 'view',
    query: listEventsSchema,
    reply: page(receivedEvent),
    handle: ({ ctx, actor, query }) => listEvents(ctx, actor, query),
  }),
  getEvent: route('GET /events/:key', {
    summary: 'Read an event',
    description:
      'Returns its latest 100 requests, and its state and latest 100 attempts at each destination.',
    access: 'view',
    reply: eventDetail,
    handle: ({ ctx, actor, params }) => getEvent(ctx, actor, params.key),
  }),
  readEventBody: route('GET /events/:key/body', {
    summary: 'Download an event’s body',
    description: 'Hidden values are masked unless you have revealed them.',
    keywords: 'payload',
    access: 'operate',
    query: readEventBodySchema,
    produces: ['application/octet-stream'],
    handle: async ({ ctx, actor, params, query, c }) =>
      replyWithBody(c, await readEventBody(ctx, actor, params.key, query)),
  }),
  revealEvent: route('POST /events/:key/reveal', {
    summary: 'Reveal an event’s hidden values',
    description:
      'Shows them to you alone for 10 minutes. You need the operator role in every team that hides something in it.',
    keywords: 'unmask',
    access: 'operate',
    body: revealSchema,
    reply: revealed,
    handle: ({ ctx, actor, params, body }) => revealEvent(ctx, actor, params.key, body),
  }),
});
