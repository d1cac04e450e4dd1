import { optionalReasonSchema } from '@/domain/batches/requests';
import { destinationRoute } from '@/domain/brokers/replies';
import { withExpected } from '@/domain/common/expected-input';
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
    description: 'They are in order of slug. Archived ones are included, with `archivedAt`.',
    access: 'view',
    query: listDestinationsSchema,
    reply: page(destination),
    handle: ({ ctx, actor, query }) => listDestinations(ctx, actor, query),
  }),
  createDestination: route('POST /destinations', {
    summary: 'Add a destination',
    description:
      'It needs `slug` and an address: `url`, or `collector` with `queue`. The slug of a placeholder completes that placeholder, and any other slug that is taken is a 409.',
    keywords: 'target receiver',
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
    summary: 'Read where a destination’s messages were published',
    description:
      'For messages that name an exchange, a topic or a function and no queue, so that an admin can choose the queue.',
    access: 'configure',
    reply: destinationRoute,
    handle: ({ ctx, actor, params }) => getDestinationRoute(ctx, actor, params.slug),
  }),
  updateDestination: route('PATCH /destinations/:slug', {
    summary: 'Change a destination',
    description:
      'Changes only the fields that you name. A new address or team, or a stricter rule for approval, voids the unfinished batches that it affects. A higher sensitivity applies to stored items at once, and a lower one only to new items.',
    keywords: 'mask contract schema',
    access: 'configure',
    body: withExpected(updateDestinationSchema),
    example: { maxRatePerSecond: 20 },
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) => updateDestination(ctx, actor, params.slug, body),
  }),
  pauseDestination: route('POST /destinations/:slug/pause', {
    summary: 'Pause a destination',
    description: 'Stops new sends to it. Reports and webhooks are still stored.',
    access: ['approve', 'configure'],
    body: optionalReasonSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) => pauseDestination(ctx, actor, params.slug, body),
  }),
  resumeDestination: route('POST /destinations/:slug/resume', {
    summary: 'Resume a destination',
    description: 'Ends a pause, and any wait that a `Retry-After` asked for.',
    access: ['approve', 'configure'],
    body: optionalReasonSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) => resumeDestination(ctx, actor, params.slug, body),
  }),
  archiveDestination: route('POST /destinations/:slug/archive', {
    summary: 'Archive a destination',
    description:
      'Keeps its history and settings. It is refused while the destination has unresolved dead letters, waiting deliveries or a live batch, or while an endpoint or a collector’s option names it.',
    access: 'configure',
    body: optionalReasonSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) =>
      archiveDestination(ctx, actor, { slug: params.slug, archived: true }, body),
  }),
  restoreDestination: route('POST /destinations/:slug/restore', {
    summary: 'Restore an archived destination',
    access: 'configure',
    body: optionalReasonSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) =>
      archiveDestination(ctx, actor, { slug: params.slug, archived: false }, body),
  }),
  removeDestination: route('DELETE /destinations/:slug', {
    summary: 'Remove a destination',
    description: 'A destination that has dead letters, events or batches can only be archived.',
    access: 'configure',
    status: 204,
    handle: ({ ctx, actor, params }) => removeDestination(ctx, actor, params.slug),
  }),
  mergeDestination: route('POST /destinations/:slug/merge', {
    summary: 'Merge a placeholder into another destination',
    description:
      'For a slug that was mistyped in reports. Later reports follow at once. The open items move when you submit the drafts in the reply. You must be an admin of both teams.',
    access: 'configure',
    body: mergeDestinationSchema,
    reply: merge,
    handle: ({ ctx, actor, params, body }) => mergeDestination(ctx, actor, params.slug, body),
  }),
  testDestination: route('POST /destinations/:slug/test', {
    summary: 'Send a test event',
    description:
      'Sends one real request at once, with the header `nixie-test: true`, and does not retry it. For a broker’s queue it only checks the queue.',
    access: 'configure',
    body: testDestinationSchema,
    reply: testResult,
    handle: ({ ctx, actor, params, body }) => testDestination(ctx, actor, params.slug, body),
  }),
  lowerItems: route('POST /destinations/:slug/lower-items', {
    summary: 'Lower stored items to the destination’s sensitivity',
    description: 'Lowering a destination’s sensitivity affects only new items until you call this.',
    access: 'configure',
    body: lowerItemsSchema,
    reply: destinationDetail,
    handle: ({ ctx, actor, params, body }) => lowerItems(ctx, actor, params.slug, body),
  }),
  countPathMatches: route('GET /destinations/:slug/path-matches', {
    summary: 'Count the recent items that a path matches',
    description:
      'Tries a mask on the newest 100 dead letters of up to 256 KiB. `matched` is null inside a path that is already masked.',
    access: 'configure',
    query: countPathMatchesSchema,
    example: { path: '/card' },
    reply: pathMatches,
    handle: ({ ctx, actor, params, query }) => countPathMatches(ctx, actor, params.slug, query),
  }),
  countApprovers: route('GET /approvers', {
    summary: 'Count a team’s approvers',
    description: '`count` is the team’s owners, and `others` leaves you out.',
    access: 'view',
    query: countApproversSchema,
    example: { team: 'default' },
    reply: approvers,
    handle: ({ ctx, actor, query }) => countApprovers(ctx, actor, query),
  }),
});
