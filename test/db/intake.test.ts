import { expect, test } from 'vitest';
import { ENDPOINT_SCHEMES } from '@/domain/endpoint';
import { bodyOf, useIncident } from '../support/incident';
import { makeWebhook, SAMPLE_SECRET, sendWebhook } from '../support/senders';
const incident = useIncident({ worker: false });
test.each(ENDPOINT_SCHEMES)('%s', async (scheme) => {
  const { url } = bodyOf(
    await incident.nixie.admin.post('/endpoints', {
      slug: scheme,
      scheme,
      secrets: [SAMPLE_SECRET],
      destinations: [incident.slug],
    }),
  );
  expect((await sendWebhook(url, makeWebhook(scheme, 'a'))).body.items[0].status).toBe('created');
  expect((await sendWebhook(url, makeWebhook(scheme, 'a'))).body.items[0].status).toBe('duplicate');
  expect(
    (await sendWebhook(url, makeWebhook(scheme, 'a', { secret: 'whsec_AAAAAAAAAAAA' }))).status,
  ).toBe(401);
  expect(bodyOf(await incident.nixie.admin.get('/endpoints')).items.at(-1).refusedLastDay).toBe(1);
});
