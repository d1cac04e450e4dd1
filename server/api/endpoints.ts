import { optionalReasonSchema } from '@/domain/batches/requests';
import { withExpected } from '@/domain/common/expected-input';
import { page } from '@/domain/common/reply-parts';
import {
  addSecretSchema,
  createEndpointSchema,
  listEndpointsSchema,
  updateEndpointSchema,
} from '@/domain/setup/endpoint';
import { endpoint, endpointDetail } from '@/domain/setup/replies';
import { archiveEndpoint, removeEndpoint } from '@/server/services/ingest/endpoints/archive';
import { createEndpoint } from '@/server/services/ingest/endpoints/create';
import { getEndpoint } from '@/server/services/ingest/endpoints/get';
import { listEndpoints } from '@/server/services/ingest/endpoints/list';
import { addSecret, removeSecret } from '@/server/services/ingest/endpoints/rotate';
import { updateEndpoint } from '@/server/services/ingest/endpoints/update';
import { route, tagged } from './route';

export const endpointRoutes = tagged('Endpoints', {
  listEndpoints: route('GET /endpoints', {
    summary: 'List endpoints',
    access: 'view',
    query: listEndpointsSchema,
    reply: page(endpoint),
    handle: ({ ctx, actor, query }) => listEndpoints(ctx, actor, query),
  }),
  createEndpoint: route('POST /endpoints', {
    summary: 'Add an endpoint that receives webhooks',
    description: 'You must be an admin in the teams of all its destinations.',
    access: 'configure',
    body: createEndpointSchema,
    example: { slug: 'shop', scheme: 'bearer', secrets: ['<secret>'], destinations: ['billing'] },
    status: 201,
    reply: endpointDetail,
    handle: ({ ctx, actor, body }) => createEndpoint(ctx, actor, body),
  }),
  getEndpoint: route('GET /endpoints/:slug', {
    summary: 'Read an endpoint',
    access: 'view',
    reply: endpointDetail,
    handle: ({ ctx, actor, params }) => getEndpoint(ctx, actor, params.slug),
  }),
  updateEndpoint: route('PATCH /endpoints/:slug', {
    summary: 'Change an endpoint',
    description: 'Changes only the fields that you name.',
    access: 'configure',
    body: withExpected(updateEndpointSchema),
    example: { name: 'Shop' },
    reply: endpointDetail,
    handle: ({ ctx, actor, params, body }) => updateEndpoint(ctx, actor, params.slug, body),
  }),
  archiveEndpoint: route('POST /endpoints/:slug/archive', {
    summary: 'Archive an endpoint',
    description:
      'Its requests get a 404 from then on. Its events and settings are kept, and what waits is still delivered.',
    access: 'configure',
    body: optionalReasonSchema,
    reply: endpointDetail,
    handle: ({ ctx, actor, params, body }) =>
      archiveEndpoint(ctx, actor, { slug: params.slug, archived: true }, body),
  }),
  restoreEndpoint: route('POST /endpoints/:slug/restore', {
    summary: 'Restore an archived endpoint',
    description: 'None of its destinations may be archived.',
    access: 'configure',
    body: optionalReasonSchema,
    reply: endpointDetail,
    handle: ({ ctx, actor, params, body }) =>
      archiveEndpoint(ctx, actor, { slug: params.slug, archived: false }, body),
  }),
  removeEndpoint: route('DELETE /endpoints/:slug', {
    summary: 'Remove an endpoint',
    description: 'One that has stored an event can only be archived.',
    access: 'configure',
    status: 204,
    handle: ({ ctx, actor, params }) => removeEndpoint(ctx, actor, params.slug),
  }),
  addEndpointSecret: route('POST /endpoints/:slug/secrets', {
    summary: 'Add a secret to an endpoint',
    description:
      'To rotate a secret, add the new one, switch the sender to it, and then remove the old one.',
    keywords: 'rotate',
    access: 'configure',
    body: addSecretSchema,
    status: 201,
    reply: endpointDetail,
    handle: ({ ctx, actor, params, body }) => addSecret(ctx, actor, params.slug, body),
  }),
  removeEndpointSecret: route('DELETE /endpoints/:slug/secrets/:id', {
    summary: 'Remove a secret from an endpoint',
    access: 'configure',
    reply: endpointDetail,
    handle: ({ ctx, actor, params }) => removeSecret(ctx, actor, params.slug, params.id),
  }),
});
