import { z } from 'zod';
import type { Operation, Schema } from '@/domain/common/openapi';
import { problemBody } from '@/domain/common/replies';
import { addressCheck, storedEvents } from '@/domain/events/replies';
import { IN_PATH } from './fields/texts';

/** Replies that no row of the table gives. */
export const OTHER_REPLIES = {
  problem: problemBody,
  stored: storedEvents,
  checked: addressCheck,
  healthy: z.object({ status: z.literal('ok') }),
};

type Described = Pick<Operation, 'operationId' | 'summary' | 'description' | 'responses'> &
  Partial<Operation>;

function json(description: string, schema: Schema): Operation['responses'][string] {
  return { description, content: { 'application/json': { schema } } };
}

function monitoring(operation: Described, callers = 'anyone, with no token'): Operation {
  const description = `${operation.description}\n\nWho may call it: ${callers}.`;
  return { tags: ['Monitoring'], security: [], parameters: [], ...operation, description };
}

/** What is served apart from the table of routes. */
export function describeOutside(
  replies: Record<keyof typeof OTHER_REPLIES, Schema>,
): Record<string, Record<string, Operation>> {
  const receiveWebhook: Operation = {
    operationId: 'receiveWebhook',
    tags: ['Events'],
    summary: 'Receive a webhook',
    description:
      'The reply follows the commit. A repeat of an event is acknowledged as a duplicate, and is not delivered again. The body may be up to 25 MiB. The sample is for an endpoint with the `bearer` scheme.\n\nWho may call it: the sender, with a signature or a bearer secret, as the endpoint’s scheme requires.',
    security: [{ endpointSecret: [] }, {}],
    parameters: [
      {
        name: 'endpoint',
        in: 'path',
        required: true,
        description: IN_PATH.endpoints,
        schema: { type: 'string' },
      },
    ],
    requestBody: {
      required: true,
      content: { '*/*': { example: { id: 'evt_3', type: 'invoice.paid' } } },
    },
    responses: {
      202: json('Stored', replies.stored),
      200: json('The sender only tested the address', replies.checked),
    },
  };
  const checkHealth = monitoring({
    operationId: 'checkHealth',
    summary: 'Check that the process answers',
    description: 'It leaves the database out, since restarting Nixie would not bring that back.',
    responses: { 200: json('OK', replies.healthy) },
  });
  const checkReady = monitoring({
    operationId: 'checkReady',
    summary: 'Check that the process can take traffic',
    description: 'The status is 503 while it cannot.',
    responses: { 200: json('OK', replies.healthy) },
  });
  const readMetrics = monitoring(
    {
      operationId: 'readMetrics',
      summary: 'Read the Prometheus metrics',
      description: 'They are in Prometheus’s text format.',
      security: [{ token: [] }, { session: [] }],
      responses: { 200: { description: 'OK', content: { 'text/plain': {} } } },
    },
    'a service token with the `metrics` scope, or the admin role for all teams',
  );
  const describeApi = monitoring({
    operationId: 'describeApi',
    summary: 'Read this description of the API',
    description: 'It is in OpenAPI 3.1. `nixie openapi` prints it without a server.',
    responses: { 200: json('OK', { type: 'object' }) },
  });
  return {
    '/in/{endpoint}': { post: receiveWebhook },
    '/healthz': { get: checkHealth },
    '/readyz': { get: checkReady },
    '/metrics': { get: readMetrics },
    '/api/v1/openapi.json': { get: describeApi },
  };
}
