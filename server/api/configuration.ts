import { applyConfigurationSchema, MAX_CONFIGURATION_BYTES } from '@/domain/setup/configuration';
import { appliedConfiguration } from '@/domain/setup/replies';
import { applyConfiguration } from '@/server/services/operations/configuration/apply';
import { route, tagged } from './route';

export const configurationRoutes = tagged('Configuration', {
  applyConfiguration: route('POST /configuration', {
    summary: 'Set destinations, alert channels and other settings together',
    description:
      'This is what `nixie apply` calls. It adds what is missing and changes what differs, all or nothing. Whatever you do not name stays as it is.',
    keywords: 'apply yaml',
    access: 'configure',
    body: applyConfigurationSchema,
    example: { dryRun: true, destinations: [{ slug: 'billing', maxRatePerSecond: 20 }] },
    maxBytes: MAX_CONFIGURATION_BYTES,
    reply: appliedConfiguration,
    handle: ({ ctx, actor, body, bytes }) => applyConfiguration(ctx, actor, body, bytes),
  }),
});
