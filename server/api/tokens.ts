import { createdToken, token } from '@/domain/access/replies';
import { listTokensSchema, tokenCredentialsSchema } from '@/domain/access/token';
import { parseInput } from '@/domain/common/input';
import { page } from '@/domain/common/reply-parts';
import { newTokenShape } from '@/domain/setup/request-shapes';
import { toUserActor } from '@/server/services/identity/people/select';
import { requirePassword } from '@/server/services/identity/sessions/check-password';
import { createToken } from '@/server/services/identity/tokens/create';
import { listTokens } from '@/server/services/identity/tokens/list';
import { revokeToken } from '@/server/services/identity/tokens/revoke';
import { identify } from './authenticate';
import { clientAddress } from './client-address';
import { route, tagged } from './route';
import type { Call } from './routes';

function hasCredentials(input: unknown): boolean {
  return input instanceof Object && ('email' in input || 'password' in input);
}

/** Credentials in the body win over any header. */
async function identifyMaker(c: Call, input: unknown): Promise<void> {
  if (!hasCredentials(input)) return identify(c);
  const { email, password } = parseInput(tokenCredentialsSchema, input);
  const user = await requirePassword(c.var.ctx, { email, password }, clientAddress(c.env.incoming));
  c.set('actor', toUserActor(user));
}

function withoutCredentials(input: unknown): unknown {
  if (!hasCredentials(input)) return input;
  const { email, password, ...rest } = input as Record<string, unknown>;
  return rest;
}

export const tokenRoutes = tagged('Tokens', {
  createToken: route('POST /tokens', {
    summary: 'Make a token',
    description:
      'The token is in this reply only, since Nixie stores just its hash. If you have no token yet, give `email` and `password` instead. A service token needs an admin, and a narrowed token cannot make tokens.',
    keywords: 'key login authenticate',
    access: 'person',
    body: newTokenShape,
    example: { name: 'Deploy script', access: 'read' },
    status: 201,
    identify: identifyMaker,
    reply: createdToken,
    handle: ({ ctx, actor, body }) => createToken(ctx, actor, withoutCredentials(body)),
  }),
  listTokens: route('GET /tokens', {
    summary: 'List tokens',
    description:
      'You see your own. An admin also sees the service tokens of their teams’ destinations, and an admin for all teams sees every token.',
    access: 'person',
    query: listTokensSchema,
    reply: page(token),
    handle: ({ ctx, actor, query }) => listTokens(ctx, actor, query),
  }),
  revokeToken: route('DELETE /tokens/:id', {
    summary: 'Revoke a token',
    description:
      'You can revoke any token that you can list. Tokens that were made with it end too.',
    access: 'person',
    status: 204,
    handle: ({ ctx, actor, params }) => revokeToken(ctx, actor, params.id),
  }),
});
