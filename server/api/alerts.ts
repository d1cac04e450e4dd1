import { withExpected } from '@/domain/common/expected-input';
import { page } from '@/domain/common/reply-parts';
import {
  createAlertChannelSchema,
  listAlertChannelsSchema,
  testAlertChannelSchema,
  updateAlertChannelSchema,
} from '@/domain/setup/alert-channel';
import { alertChannel, channelTestResult } from '@/domain/setup/replies';
import { listAlertsSchema } from '@/domain/triage/alert';
import { alert } from '@/domain/triage/replies';
import { createAlertChannel } from '@/server/services/operations/alert-channels/create';
import {
  getAlertChannel,
  listAlertChannels,
} from '@/server/services/operations/alert-channels/get';
import { removeAlertChannel } from '@/server/services/operations/alert-channels/remove';
import { testAlertChannel } from '@/server/services/operations/alert-channels/test';
import { updateAlertChannel } from '@/server/services/operations/alert-channels/update';
import { listAlerts } from '@/server/services/operations/alerts/list';
import { route, tagged } from './route';

export const alertRoutes = tagged('Alerts', {
  listAlertChannels: route('GET /alert-channels', {
    summary: 'List alert channels, with their health',
    access: 'configure',
    query: listAlertChannelsSchema,
    reply: page(alertChannel),
    handle: ({ ctx, actor, query }) => listAlertChannels(ctx, actor, query),
  }),
  createAlertChannel: route('POST /alert-channels', {
    summary: 'Add an alert channel',
    description: 'With no `team` it gets the alerts of all teams, and takes an admin of all teams.',
    keywords: 'notification slack teams pagerduty email',
    access: 'configure',
    body: createAlertChannelSchema,
    example: { slug: 'on-call', kind: 'slack', url: '<url>' },
    status: 201,
    reply: alertChannel,
    handle: ({ ctx, actor, body }) => createAlertChannel(ctx, actor, body),
  }),
  getAlertChannel: route('GET /alert-channels/:slug', {
    summary: 'Read an alert channel',
    access: 'configure',
    reply: alertChannel,
    handle: ({ ctx, actor, params }) => getAlertChannel(ctx, actor, params.slug),
  }),
  updateAlertChannel: route('PATCH /alert-channels/:slug', {
    summary: 'Change an alert channel',
    description: 'Changes only the fields that you name.',
    access: 'configure',
    body: withExpected(updateAlertChannelSchema),
    example: { disabled: true },
    reply: alertChannel,
    handle: ({ ctx, actor, params, body }) => updateAlertChannel(ctx, actor, params.slug, body),
  }),
  removeAlertChannel: route('DELETE /alert-channels/:slug', {
    summary: 'Remove an alert channel and its alerts',
    access: 'configure',
    status: 204,
    handle: ({ ctx, actor, params }) => removeAlertChannel(ctx, actor, params.slug),
  }),
  testAlertChannel: route('POST /alert-channels/:slug/test', {
    summary: 'Send a test to an alert channel',
    access: 'configure',
    body: testAlertChannelSchema,
    reply: channelTestResult,
    handle: ({ ctx, actor, params, body }) => testAlertChannel(ctx, actor, params.slug, body),
  }),
  listAlerts: route('GET /alerts', {
    summary: 'List recent alerts, with the state of their delivery',
    access: 'configure',
    query: listAlertsSchema,
    reply: page(alert),
    handle: ({ ctx, actor, query }) => listAlerts(ctx, actor, query),
  }),
});
