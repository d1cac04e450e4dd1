import { cookieName } from '@/domain/access/session';
import type { ApiDescription } from '@/domain/common/openapi';
import { version } from '@/package.json';
import type { Context } from '@/server/services/platform/context';
import type { Route } from '../route';
import { listRoutes, ROUTES } from '../table';
import { describeRoute } from './operation';
import { describeOutside, OTHER_REPLIES } from './outside';
import { describeReplies } from './replies';

const INTRODUCTION = [
  'JSON is camelCase, times are RFC 3339 and ids are strings. A request with an unknown field or filter is refused. Replies may gain fields.',
  'A list is `{items, nextCursor}`. Pass `nextCursor` as `cursor` until it is null.',
  'A role counts when it is held in the team that owns the thing, or in all teams. A JSON request may be up to 4 MiB, or 64 MiB if it carries payloads.',
  'An error is an RFC 9457 problem, with a stable `code`, the `errors` of each bad field, and the `requestId` under which the server logged it.',
  'Every write takes an `Idempotency-Key`, which makes it safe to repeat when its reply was lost.',
].join('\n\n');

const REPLIES = {
  ...Object.fromEntries(ROUTES.flatMap(({ line, reply }) => (reply ? [[line, reply]] : []))),
  ...OTHER_REPLIES,
};

export function describeApi(ctx: Pick<Context, 'url' | 'demo'>): ApiDescription {
  const { replies, named } = describeReplies<Route['line'] | keyof typeof OTHER_REPLIES>(REPLIES);
  const paths: ApiDescription['paths'] = {};
  for (const route of listRoutes(ctx)) {
    const operations = (paths[`/api/v1${route.path.replace(/:(\w+)/g, '{$1}')}`] ??= {});
    operations[route.method.toLowerCase()] = describeRoute(route, replies[route.line]);
  }
  Object.assign(paths, describeOutside(replies));

  const operations = Object.values(paths).flatMap((methods) => Object.values(methods));
  for (const { responses } of operations) {
    const content = { 'application/problem+json': { schema: replies.problem } };
    responses.default = { description: 'A refusal or a fault', content };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Nixie',
      version,
      description: INTRODUCTION,
      license: { name: 'MIT', identifier: 'MIT' },
    },
    servers: [{ url: ctx.url }],
    tags: [...new Set(operations.flatMap(({ tags }) => tags))].map((name) => ({ name })),
    paths,
    components: {
      schemas: named,
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'A personal or a service token.' },
        endpointSecret: { type: 'http', scheme: 'bearer', description: 'An endpoint’s secret.' },
        session: {
          type: 'apiKey',
          in: 'cookie',
          name: cookieName(ctx, 'session-token'),
          description: 'The console’s sign-in. A write must come from Nixie’s own pages.',
        },
      },
    },
  };
}
