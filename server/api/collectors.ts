import { optionalReasonSchema } from '@/domain/batches/requests';
import {
  createCollectorSchema,
  listCollectorsSchema,
  previewMappingSchema,
  tryCollectorSchema,
  updateCollectorSchema,
} from '@/domain/brokers/collector';
import {
  collector,
  collectorStatus,
  collectorTest,
  discovery,
  mappingPreview,
} from '@/domain/brokers/replies';
import { collectorSample } from '@/domain/brokers/sample';
import { withExpected } from '@/domain/common/expected-input';
import { page } from '@/domain/common/reply-parts';
import { createCollector } from '@/server/services/operations/collectors/create';
import {
  discoverQueues,
  discoverWithCollector,
} from '@/server/services/operations/collectors/discover';
import {
  getCollector,
  listCollectors,
  listCollectorStatuses,
} from '@/server/services/operations/collectors/get';
import { previewMapping } from '@/server/services/operations/collectors/preview-mapping';
import { sampleCollector, sampleSettings } from '@/server/services/operations/collectors/sample';
import { testCollector, tryCollector } from '@/server/services/operations/collectors/test';
import {
  acknowledgeUnseen,
  pauseCollector,
  removeCollector,
  rereadCollector,
  takeBack,
  updateCollector,
} from '@/server/services/operations/collectors/update';
import { route, tagged } from './route';

const SAMPLE_QUEUE = { kind: 'rabbitmq', url: '<url>', queue: 'orders.dlq' };

export const collectorRoutes = tagged('Collectors', {
  listCollectors: route('GET /collectors', {
    summary: 'List collectors',
    access: 'configure',
    query: listCollectorsSchema,
    reply: page(collector),
    handle: ({ ctx, actor, query }) => listCollectors(ctx, actor, query),
  }),
  createCollector: route('POST /collectors', {
    summary: 'Add a collector that reads a dead letter queue',
    description:
      'It starts at once unless it is `paused`. From RabbitMQ, SQS and Pub/Sub it removes each message once that is stored, unless `options.remove` is false. A queue that another collector reads is a 409.',
    keywords: 'dlq dlt broker source connect rabbitmq sqs kafka pubsub bullmq sidekiq postgres',
    access: 'configure',
    body: createCollectorSchema,
    example: { slug: 'shop', ...SAMPLE_QUEUE, queue: 'shop.dlq', options: { remove: false } },
    status: 201,
    reply: collector,
    handle: ({ ctx, actor, body }) => createCollector(ctx, actor, body),
  }),
  getCollector: route('GET /collectors/:slug', {
    summary: 'Read a collector',
    access: 'configure',
    reply: collector,
    handle: ({ ctx, actor, params }) => getCollector(ctx, actor, params.slug),
  }),
  updateCollector: route('PATCH /collectors/:slug', {
    summary: 'Change a collector',
    description:
      'Changes only the fields that you name. A new address voids the unfinished replays of its destinations.',
    access: 'configure',
    body: withExpected(updateCollectorSchema),
    example: { name: 'Shop' },
    reply: collector,
    handle: ({ ctx, actor, params, body }) => updateCollector(ctx, actor, params.slug, body),
  }),
  removeCollector: route('DELETE /collectors/:slug', {
    summary: 'Remove a collector',
    description: 'Its dead letters stay, and its destinations become placeholders.',
    access: 'configure',
    status: 204,
    handle: ({ ctx, actor, params }) => removeCollector(ctx, actor, params.slug),
  }),
  pauseCollector: route('POST /collectors/:slug/pause', {
    summary: 'Pause a collector',
    description: 'Stops collecting. Replays through its connection go on.',
    access: 'configure',
    body: optionalReasonSchema,
    reply: collector,
    handle: ({ ctx, actor, params: { slug }, body }) =>
      pauseCollector(ctx, actor, { slug, paused: true }, body),
  }),
  resumeCollector: route('POST /collectors/:slug/resume', {
    summary: 'Resume a collector',
    access: 'configure',
    body: optionalReasonSchema,
    reply: collector,
    handle: ({ ctx, actor, params: { slug }, body }) =>
      pauseCollector(ctx, actor, { slug, paused: false }, body),
  }),
  acknowledgeUnseen: route('POST /collectors/:slug/acknowledge', {
    summary: 'Acknowledge the failures that a collector could not see',
    description: 'Ends its `incomplete` health, until it misses something else.',
    access: 'configure',
    body: optionalReasonSchema,
    reply: collector,
    handle: ({ ctx, actor, params, body }) => acknowledgeUnseen(ctx, actor, params.slug, body),
  }),
  testCollector: route('POST /collectors/:slug/test', {
    summary: 'Test a collector’s connection',
    description: 'Any changes in the body are tried and not saved. No message is taken.',
    access: 'configure',
    body: updateCollectorSchema,
    reply: collectorTest,
    handle: ({ ctx, actor, params, body }) => testCollector(ctx, actor, params.slug, body),
  }),
  sampleCollector: route('POST /collectors/:slug/sample', {
    summary: 'Look at a few of a collector’s waiting messages',
    description:
      'Any changes in the body are tried and not saved. The messages are put back, and none is stored.',
    access: 'configure',
    body: updateCollectorSchema,
    reply: collectorSample,
    handle: ({ ctx, actor, params, body }) => sampleCollector(ctx, actor, params.slug, body),
  }),
  sampleSettings: route('POST /collector-samples', {
    summary: 'Look at a few messages before adding their collector',
    description: 'Reads up to 20 messages and puts them back. None is stored.',
    keywords: 'peek',
    access: 'configure',
    body: tryCollectorSchema,
    example: SAMPLE_QUEUE,
    reply: collectorSample,
    handle: ({ ctx, actor, body }) => sampleSettings(ctx, actor, body),
  }),
  takeBack: route('POST /collectors/:slug/take-back', {
    summary: 'Collect again the messages that were given back',
    description: 'Their items are reopened.',
    access: 'configure',
    body: optionalReasonSchema,
    reply: collector,
    handle: ({ ctx, actor, params, body }) => takeBack(ctx, actor, params.slug, body),
  }),
  previewMapping: route('POST /collectors/:slug/mapping-preview', {
    summary: 'Try a mapping on a collector’s latest messages',
    description:
      'Any changes to the mapping in the body are tried and not saved. Hidden values stay hidden.',
    access: 'configure',
    body: previewMappingSchema,
    example: { mapping: { error: 'x-failure-reason' } },
    reply: mappingPreview,
    handle: ({ ctx, actor, params, body }) => previewMapping(ctx, actor, params.slug, body),
  }),
  rereadCollector: route('POST /collectors/:slug/reread', {
    summary: 'Apply a collector’s mapping to its stored messages',
    description: 'A worker does it in steps. `rereading` is true until it has finished.',
    access: 'configure',
    body: optionalReasonSchema,
    reply: collector,
    handle: ({ ctx, actor, params, body }) => rereadCollector(ctx, actor, params.slug, body),
  }),
  tryCollector: route('POST /collector-tests', {
    summary: 'Test a connection before adding its collector',
    description:
      'Tries what collecting and replaying need, and takes no message. Each of its `checks` is `passed`, `failed` or `unknown`.',
    access: 'configure',
    body: tryCollectorSchema,
    example: SAMPLE_QUEUE,
    reply: collectorTest,
    handle: ({ ctx, actor, body }) => tryCollector(ctx, actor, body),
  }),
  discoverQueues: route('POST /collector-discoveries', {
    summary: 'Find the queues at a connection',
    description: 'Lists up to 1,000 queues, or those that match `pattern`. No message is taken.',
    keywords: 'dlq discover',
    access: 'configure',
    body: tryCollectorSchema,
    example: { kind: 'rabbitmq', url: '<url>' },
    reply: discovery,
    handle: ({ ctx, actor, body }) => discoverQueues(ctx, actor, body),
  }),
  discoverWithCollector: route('POST /collectors/:slug/discover', {
    summary: 'Find the queues at a collector’s connection',
    description:
      'Any changes in the body are tried and not saved. Only a `pattern` there narrows the list.',
    access: 'configure',
    body: updateCollectorSchema,
    reply: discovery,
    handle: ({ ctx, actor, params, body }) => discoverWithCollector(ctx, actor, params.slug, body),
  }),
  listCollectorStatuses: route('GET /collector-statuses', {
    summary: 'List the health of collectors',
    description: 'Returns each one’s health, last contact and backlog, without its address.',
    access: 'view',
    query: listCollectorsSchema,
    reply: page(collectorStatus),
    handle: ({ ctx, actor, query }) => listCollectorStatuses(ctx, actor, query),
  }),
});
