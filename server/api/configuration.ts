import { applyConfigurationSchema, MAX_CONFIGURATION_BYTES } from '@/domain/setup/configuration';
import { appliedConfiguration } from '@/domain/setup/replies';
import { applyConfiguration } from '@/server/services/operations/configuration/apply';
import { route, tagged } from './route';

export const configurationRoutes = tagged('Configuration', {
  applyConfiguration: route('POST /configuration', {
    summary: 'Set destinations, alert channels and other settings together',
    description:
      'Makes what is missing and changes what differs, wholly or not at all. What it does not name stays as it is.',
    access: 'configure',
    body: applyConfigurationSchema,
    maxBytes: MAX_CONFIGURATION_BYTES,
    reply: appliedConfiguration,
    handle: ({ ctx, actor, body, bytes }) => applyConfiguration(ctx, actor, body, bytes),
  }),
});
