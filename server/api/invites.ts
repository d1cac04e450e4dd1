import { acceptInviteSchema, readInviteSchema } from '@/domain/access/invite';
import { invitee, issuedInvite, user } from '@/domain/access/replies';
import { acceptInvite, readInvite } from '@/server/services/identity/invites/accept';
import { issueInvite } from '@/server/services/identity/invites/issue';
import { withdrawInvite } from '@/server/services/identity/invites/withdraw';
import { unlinkUser } from '@/server/services/identity/sso/unlink';
import { route, tagged } from './route';

export const inviteRoutes = tagged('People', {
  issueInvite: route('POST /users/:id/invite', {
    summary: 'Make a link with which a person chooses a password',
    description:
      'The link works once, within 3 days, and you pass it on yourself. It ends the person’s password, their sessions and any earlier link.',
    keywords: 'reset',
    access: 'configure:all',
    status: 201,
    reply: issuedInvite,
    handle: ({ ctx, actor, params }) => issueInvite(ctx, actor, params.id),
  }),
  withdrawInvite: route('DELETE /users/:id/invite', {
    summary: 'Withdraw a person’s link',
    access: 'configure:all',
    status: 204,
    handle: ({ ctx, actor, params }) => withdrawInvite(ctx, actor, params.id),
  }),
  unlinkUser: route('POST /users/:id/unlink', {
    summary: 'Unlink a person from single sign-on',
    access: 'configure:all',
    reply: user,
    handle: ({ ctx, actor, params }) => unlinkUser(ctx, actor, params.id),
  }),
  readInvite: route('POST /invites/read', {
    summary: 'Ask whom a link is for',
    description: 'A POST, so that the token is in no address. It changes nothing.',
    access: 'public',
    body: readInviteSchema,
    reply: invitee,
    handle: ({ ctx, body }) => readInvite(ctx, body),
  }),
  acceptInvite: route('POST /invites/accept', {
    summary: 'Choose a password with a link',
    access: 'public',
    body: acceptInviteSchema,
    reply: invitee,
    handle: ({ ctx, body }) => acceptInvite(ctx, body),
  }),
});
