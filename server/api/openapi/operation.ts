import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { rolesWith, type Ability } from '@/domain/access/abilities';
import type { Content, Operation, Parameter, Schema } from '@/domain/common/openapi';
import { KEY_PATTERN } from '../idempotency';
import type { Access, Route } from '../route';
import { accessNeededFor, KEPT_TO_DESTINATIONS } from '../token-limits';
import { describeFields } from './fields';
import { IN_PATH } from './fields/texts';

const KEY_PARAMETER: Parameter = {
  name: 'Idempotency-Key',
  in: 'header',
  description:
    'Up to 255 printable ASCII characters. For 24 hours, a repeat of the request with the same key gets the first reply and does nothing.',
  schema: { type: 'string', pattern: KEY_PATTERN.source },
};

const PREFER_PARAMETER: Parameter = {
  name: 'Prefer',
  in: 'header',
  description:
    'By default the reply waits until the batch has worked through its items. With `respond-async`, a large batch answers 202 at once. Read it until its `progress` is null.',
  schema: { type: 'string' },
};

const TOKEN_NEEDS = {
  read: 'only `read` access',
  draft: '`draft` or `full` access',
  full: '`full` access',
};

const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });

function describeCaller(access: Access): string {
  if (access === 'public') return 'anyone, with no token';
  if (access === 'person') return 'any person';
  const [ability, detail] = access.split(':');
  if (ability === 'scope') return `a service token with the \`${detail}\` scope`;
  const roles = either.format(rolesWith(ability as Ability));
  return `${ability === 'view' ? 'any' : `the ${roles}`} role${detail ? ' for all teams' : ''}`;
}

function describeCallers(route: Route): string {
  const { access, line } = route;
  const callers = `Who may call it: ${access.map(describeCaller).join(', or ')}.`;
  if (access.includes('public')) return callers;
  const limit = KEPT_TO_DESTINATIONS.includes(line) ? 'may' : 'must not';
  return `${callers} A personal token needs ${TOKEN_NEEDS[accessNeededFor(route)]}, and ${limit} be narrowed to destinations.`;
}

/** What a caller may send, which is what the schema takes before it fills in or transforms anything. */
function toSchema(schema: z.ZodType, route: Route): Schema {
  const { $schema, ...made } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return describeFields(made as Schema, route);
}

function listParameters(route: Route): Parameter[] {
  const { method, path, query, produces, keepsNoReply, statuses } = route;
  const { properties = {}, required = [] } = query ? toSchema(query, route) : {};
  const examples: Record<string, unknown> = { ...route.example };
  const inPath = [...path.matchAll(/([\w-]+)\/:(\w+)/g)].map(
    ([, parent = '', name = '']): Parameter => ({
      name,
      in: 'path',
      required: true,
      description: IN_PATH[parent],
      schema: { type: 'string' },
    }),
  );
  const inQuery = Object.entries(properties).map(
    ([name, { description, ...schema }]): Parameter => ({
      name,
      in: 'query',
      required: required.includes(name),
      description,
      schema,
      example: examples[name],
    }),
  );
  const ofWrites =
    path.startsWith('/batches') && statuses.includes(202)
      ? [KEY_PARAMETER, PREFER_PARAMETER]
      : [KEY_PARAMETER];
  return [...inPath, ...inQuery, ...(method === 'GET' || produces || keepsNoReply ? [] : ofWrites)];
}

function asFiles(mediaTypes: string[]): Content {
  return Object.fromEntries(mediaTypes.map((type) => [type, {}]));
}

function describeBody(route: Route): Operation['requestBody'] {
  const { body, example } = route;
  if (!body) return undefined;
  const content = { 'application/json': { schema: toSchema(body, route), example } };
  // An empty request reads as `{}`.
  return { required: !body.safeParse({}).success, content };
}

export function describeRoute(route: Route, reply: Schema | undefined): Operation {
  const { access, produces } = route;
  const content = produces ? asFiles(produces) : { 'application/json': { schema: reply } };
  const responses = route.statuses.map((status) => [
    status,
    { description: STATUS_CODES[status], ...(status !== 204 && { content }) },
  ]);
  const credentials: Operation['security'] = [{ token: [] }, { session: [] }];
  return {
    operationId: route.name,
    tags: [route.tag],
    summary: route.summary,
    description: [route.description, describeCallers(route)].filter(Boolean).join('\n\n'),
    'x-keywords': route.keywords?.split(' '),
    security: access.includes('public') ? [] : [...credentials, ...(route.identify ? [{}] : [])],
    parameters: listParameters(route),
    requestBody: describeBody(route),
    responses: Object.fromEntries(responses),
  };
}
