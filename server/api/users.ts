import { me, setupStatus, user } from '@/domain/access/replies';
import {
  changePasswordSchema,
  createUserSchema,
  listUsersSchema,
  setupQuerySchema,
  setupSchema,
  updateUserSchema,
} from '@/domain/access/user';
import { withExpected } from '@/domain/common/expected-input';
import { page } from '@/domain/common/reply-parts';
import { reviewRequests } from '@/server/services/batches/commands/lapse';
import { changePassword } from '@/server/services/identity/users/change-password';
import { createUser } from '@/server/services/identity/users/create';
import { describeMe } from '@/server/services/identity/users/describe-me';
import { listUsers } from '@/server/services/identity/users/list';
import { completeSetup, readSetup } from '@/server/services/identity/users/setup';
import { updateUser } from '@/server/services/identity/users/update';
import { renewSession } from './authenticate';
import { clientAddress } from './client-address';
import { route, tagged } from './route';

export const accountRoutes = tagged('Account', {
  readSetup: route('GET /setup', {
    summary: 'Ask whether the first admin is still to be made',
    access: 'public',
    query: setupQuerySchema,
    reply: setupStatus,
    handle: ({ ctx, query }) => readSetup(ctx, query),
  }),
  checkSetupToken: route('POST /setup/read', {
    summary: 'Ask whether a set-up link works',
    description: 'A POST, so that the token is in no address. It changes nothing.',
    access: 'public',
    body: setupQuerySchema,
    reply: setupStatus,
    handle: ({ ctx, body }) => readSetup(ctx, body),
  }),
  completeSetup: route('POST /setup', {
    summary: 'Make the first admin',
    description: 'It works only until there is an admin.',
    access: 'public',
    body: setupSchema,
    example: {
      token: '<token>',
      email: 'admin@example.com',
      name: 'Admin',
      password: '<password>',
    },
    status: 201,
    reply: user,
    handle: ({ ctx, body }) => completeSetup(ctx, body),
  }),
  getMe: route('GET /me', {
    summary: 'Read who you are',
    description: 'Returns your name and roles.',
    keywords: 'whoami',
    access: 'person',
    reply: me,
    handle: ({ ctx, actor }) => describeMe(ctx, actor),
  }),
  changePassword: route('POST /me/password', {
    summary: 'Change your password',
    description: 'It ends your other sessions. Your tokens go on working.',
    access: 'person',
    body: changePasswordSchema,
    status: 204,
    handle: async ({ ctx, actor, body, c }) => {
      await renewSession(c, await changePassword(ctx, actor, body, clientAddress(c.env.incoming)));
    },
  }),
});

export const userRoutes = tagged('People', {
  listUsers: route('GET /users', {
    summary: 'List people',
    access: 'configure:all',
    query: listUsersSchema,
    reply: page(user),
    handle: ({ ctx, actor, query }) => listUsers(ctx, actor, query),
  }),
  createUser: route('POST /users', {
    summary: 'Add a person',
    keywords: 'user',
    access: 'configure:all',
    body: createUserSchema,
    example: {
      email: 'owner@example.com',
      name: 'Sample Owner',
      roles: [{ role: 'owner', team: 'default' }],
    },
    status: 201,
    reply: user,
    handle: ({ ctx, actor, body }) => createUser(ctx, actor, body),
  }),
  updateUser: route('PATCH /users/:id', {
    summary: 'Change a person',
    description:
      'People are disabled and never deleted. The last enabled admin for all teams cannot be disabled or lose that role.',
    keywords: 'user role',
    access: 'configure:all',
    body: withExpected(updateUserSchema),
    example: { roles: [{ role: 'operator', team: 'default' }] },
    reply: user,
    async handle({ ctx, actor, params, body }) {
      const user = await updateUser(ctx, actor, params.id, body);
      // Their requests and approvals may no longer count.
      await reviewRequests(ctx);
      return user;
    },
  }),
});
