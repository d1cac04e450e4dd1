import { STATUS_CODES } from 'node:http';
import { z } from 'zod';
import { rolesWith, type Ability } from '@/domain/access/abilities';
import type { Content, Operation, Parameter, Schema } from '@/domain/common/openapi';
import { KEY_PATTERN } from '../idempotency';
import type { Access, Route } from '../route';

const KEY_PARAMETER: Parameter = {
  name: 'Idempotency-Key',
  in: 'header',
  description: 'For 24 hours, a repeat with the same key gets the first reply and does not act.',
  schema: { type: 'string', pattern: KEY_PATTERN.source },
};

const PREFER_PARAMETER: Parameter = {
  name: 'Prefer',
  in: 'header',
  description: 'With `respond-async`, a large batch answers 202 at once, with its `progress`.',
  schema: { type: 'string' },
};

const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });

function describeCaller(access: Access): string {
  if (access === 'public') return 'no token';
  if (access === 'person') return 'a person, signed in or by their token';
  const [ability, detail] = access.split(':');
  if (ability === 'scope') return `a service token with the \`${detail}\` scope`;
  const roles = either.format(rolesWith(ability as Ability));
  return `${ability === 'view' ? 'any' : `the ${roles}`} role${detail ? ' for all teams' : ''}`;
}

/** What a caller may send, which is what the schema takes before it fills in or transforms anything. */
function toSchema(schema: z.ZodType): Schema {
  const { $schema, ...made } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return made as Schema;
}

function listParameters(route: Route): Parameter[] {
  const { method, path, query, produces, keepsNoReply, statuses } = route;
  const { properties = {}, required = [] } = query ? toSchema(query) : {};
  const inPath = (path.match(/(?<=:)\w+/g) ?? []).map((name): Parameter => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries(properties).map(
    ([name, { description, ...schema }]): Parameter => ({
      name,
      in: 'query',
      required: required.includes(name),
      description,
      schema,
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

function describeBody({ body, example }: Route): Operation['requestBody'] {
  if (!body) return undefined;
  const content = { 'application/json': { schema: toSchema(body), example } };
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
  const needs = `Needs ${access.map(describeCaller).join(', or ')}.`;
  const credentials: Operation['security'] = [{ token: [] }, { session: [] }];
  return {
    operationId: route.name,
    tags: [route.tag],
    summary: route.summary,
    description: [route.description, needs].filter(Boolean).join(' '),
    security: access.includes('public') ? [] : [...credentials, ...(route.identify ? [{}] : [])],
    parameters: listParameters(route),
    requestBody: describeBody(route),
    responses: Object.fromEntries(responses),
  };
}
