import { readdirSync } from 'node:fs';
import { expectAccessibleInBothSchemes } from './batch-steps';
import { read } from './incident-steps';
import { expect, test } from './support/fixtures';

/** From the folder of routes, so that a new page is checked without being listed here. */
const ROUTES = readdirSync('app/(console)', { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('page.tsx'))
  .map((file) => `/${file.replace(/\/?page\.tsx$/, '')}`)
  .sort();

test('every page loads with real data, and passes axe in light and dark @demo', async ({
  page,
}) => {
  test.slow();
  await page.goto('/');
  await page.getByRole('button', { name: /Sample Admin/ }).click();
  await page.waitForURL('/');
  const first = async (path: string, query = {}) => (await read(page, path, query)).items[0];
  const q = 'destination:billing state:open';
  // Paused, so that it never connects.
  const collector = {
    slug: 'shop',
    kind: 'rabbitmq',
    url: 'amqp://broker.invalid',
    queue: 'dead',
    paused: true,
  };
  await page.request.post('/api/v1/collectors', { data: collector });
  const examples = {
    '/settings/collectors/[slug]': collector.slug,
    '/batches/[id]': (await first('/batches')).id,
    '/dead-letters/[id]': (await first('/dead-letters', { q })).id,
    '/events/[key]': (await first('/events')).key,
    '/groups/[id]': (await first('/groups')).id,
    '/rules/[slug]': 'nightly-429',
    '/settings/destinations/[slug]': 'ledger',
    '/settings/endpoints/[slug]': (await first('/endpoints')).slug,
  };

  for (const route of ROUTES) {
    await test.step(route, async () => {
      const path = route.replace(/^(.*)\[\w+\]/, (pattern, start) => start + examples[pattern]);
      await page.goto(route === '/correct' ? `${path}?q=${q}` : path);
      await expect(page.getByRole('main').getByRole('heading').first()).toBeVisible();
      await expect(page.getByRole('status', { name: /^Loading/ })).toHaveCount(0);
      await expect(
        page.getByText(/^(This could not be loaded|Not found|You cannot see this)$/),
      ).toHaveCount(0);
      await expectAccessibleInBothSchemes(page);
    });
  }
});
