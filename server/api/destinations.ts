import { optionalReasonSchema } from '@/domain/batches/batch';
import { destinationRoute } from '@/domain/brokers/replies';
import { withExpected } from '@/domain/common/expected';
import { page } from '@/domain/common/reply-parts';
import { countPathMatchesSchema } from '@/domain/masking/path-matches';
import { pathMatches } from '@/domain/masking/replies';
import {
  countApproversSchema,
  createDestinationSchema,
  listDestinationsSchema,
  lowerItemsSchema,
  mergeDestinationSchema,
  testDestinationSchema,
  updateDestinationSchema,
} from '@/domain/setup/destination-input';
import {
  approvers,
  destination,
  destinationDetail,
  merge,
  testResult,
} from '@/domain/setup/destination-replies';
import { countApprovers } from '@/server/services/destinations/count-approvers';
import { getDestination } from '@/server/services/destinations/get';
import { listDestinations } from '@/server/services/destinations/list';
import {
  archiveDestination,
  removeDestination,
} from '@/server/services/operations/destinations/archive';
import { createDestination } from '@/server/services/operations/destinations/create';
import { lowerItems } from '@/server/services/operations/destinations/lower-items';
import { mergeDestination } from '@/server/services/operations/destinations/merge';
import { countPathMatches } from '@/server/services/operations/destinations/path-matches';
import {
  pauseDestination,
  resumeDestination,
} from '@/server/services/operations/destinations/pause';
import { getDestinationRoute } from '@/server/services/operations/destinations/route';
import { testDestination } from '@/server/services/operations/destinations/test';
import { updateDestination } from '@/server/services/operations/destinations/update';
import { route, tagged } from './route';

export const destinationRoutes = tagged('Destinations', {
  listDestinations: route('GET /destinations', {
    summary: 'List destinations',
    access: 'view',
    query: listDestinationsSchema,
    reply: page(destination),
    handle: ({ ctx, actor, query }) => listDestinations(ctx, actor, query),
  }),
  createDestination: route('POST /destinations', {
    summary: 'Add a destination',
    access: 'configure',
    body: createDestinationSchema,
    example: { slug: 'billing', url: 'https://billing.example.com/events' },
    status: 201,
    reply: destinationDetail,
    handle: ({ ctx, actor, body }) => createDestination(ctx, actor, body),
  }),
  getDestination: route('GET /destinations/:slug', {
    summary: 'Read a destination',
    access: 'view',
    reply: destinationDetail,
    handle: ({ ctx, actor, params }) => getDestination(ctx, actor, params.slug),
  }),
  getDestinationRoute: route('GET /destinations/:slug/route', {
    summary: 'Read the exchange or the like that a destination’s messages name',
    access: 'configure',
    reply: destinationRoute,
    handle: ({ ctx, actor, params }) => getDestinationRoute(ctx, actor, params.slug),
  }),
  updateDestination: route('PATCH /destinations/:slug', {
    summary: 'Change a destination',
    access: 'configure',
    body: withExpected(updateDestinationSchema),
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) => updateDestination(ctx, actor, params.slug, body),
  }),
  pauseDestination: route('POST /destinations/:slug/pause', {
    summary: 'Pause a destination',
    access: ['approve', 'configure'],
    body: optionalReasonSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) => pauseDestination(ctx, actor, params.slug, body),
  }),
  resumeDestination: route('POST /destinations/:slug/resume', {
    summary: 'Resume a destination',
    access: ['approve', 'configure'],
    body: optionalReasonSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) => resumeDestination(ctx, actor, params.slug, body),
  }),
  archiveDestination: route('POST /destinations/:slug/archive', {
    summary: 'Archive a destination',
    access: 'configure',
    body: optionalReasonSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) =>
      archiveDestination(ctx, actor, { slug: params.slug, archived: true }, body),
  }),
  restoreDestination: route('POST /destinations/:slug/restore', {
    summary: 'Restore a destination',
    access: 'configure',
    body: optionalReasonSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) =>
      archiveDestination(ctx, actor, { slug: params.slug, archived: false }, body),
  }),
  removeDestination: route('DELETE /destinations/:slug', {
    summary: 'Remove a destination',
    description: 'One with history can only be archived.',
    access: 'configure',
    status: 204,
    handle: ({ ctx, actor, params }) => removeDestination(ctx, actor, params.slug),
  }),
  mergeDestination: route('POST /destinations/:slug/merge', {
    summary: 'Merge a placeholder into another destination',
    description:
      'Later reports follow at once. Its open items move once the drafts in the reply are submitted.',
    access: 'configure',
    body: mergeDestinationSchema,
    reply: merge,
    handle: ({ ctx, actor, params, body }) => mergeDestination(ctx, actor, params.slug, body),
  }),
  testDestination: route('POST /destinations/:slug/test', {
    summary: 'Send a test event',
    access: 'configure',
    body: testDestinationSchema,
    reply: testResult,
    handle: ({ ctx, actor, params, body }) => testDestination(ctx, actor, params.slug, body),
  }),
  lowerItems: route('POST /destinations/:slug/lower-items', {
    summary: 'Lower items to the destination’s sensitivity',
    access: 'configure',
    body: lowerItemsSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) => lowerItems(ctx, actor, params.slug, body),
  }),
  countPathMatches: route('GET /destinations/:slug/path-matches', {
    summary: 'Count the recent items that a path matches',
    access: 'configure',
    query: countPathMatchesSchema,
    reply: pathMatches,
    handle: ({ ctx, actor, params, query }) => countPathMatches(ctx, actor, params.slug, query),
  }),
  countApprovers: route('GET /approvers', {
    summary: 'Count a team’s approvers',
    access: 'view',
    query: countApproversSchema,
    reply: approvers,
    handle: ({ ctx, actor, query }) => countApprovers(ctx, actor, query),
  }),
});
