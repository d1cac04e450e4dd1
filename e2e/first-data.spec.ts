import { expect, signIn, test } from './support/fixtures';

const SCRIPT = '</script><script>alert()</script>';

function report(team: string) {
  const event = { source: 'shop', id: `${team}-order`, body: {} };
  return { destination: team, event, failure: { message: SCRIPT } };
}

test('a page comes with its rows, as its reader may see them, and a link’s data comes before its click', async ({
  page,
  nixie,
  openAs,
}) => {
  const [north, south] = [
    await nixie.person('operator', 'north'),
    await nixie.person('viewer', 'south'),
  ];
  for (const team of ['north', 'south']) {
    const made = await nixie.admin.post('/destinations', {
      slug: team,
      team,
      kind: 'http',
      url: 'http://127.0.0.1:9/hook',
    });
    expect(made.status, made.bytes.toString()).toBe(201);
    const reported = await nixie.admin.post('/dead-letters', report(team));
    expect(reported.status, reported.bytes.toString()).toBe(201);
  }

  await test.step('someone who is not signed in is sent to sign in, with the address kept', async () => {
    const reply = await page.request.get('/dead-letters?q=a', { maxRedirects: 0 });
    expect(reply.status()).toBe(307);
    expect(reply.headers().location).toBe('/sign-in?callbackUrl=%2Fdead-letters%3Fq%3Da');
  });

  await signIn(page, north, '/batches');
  const other = await openAs(south, '/batches');

  await test.step('pages drawn at the same time each hold their own reader’s items only', async () => {
    const readers = [
      { request: page.request, own: 'north-order', foreign: 'south-order' },
      { request: other.request, own: 'south-order', foreign: 'north-order' },
    ];
    const drawn = new Set();
    // A page does not wait long for its data, so on a busy machine some come without it.
    const drawAll = async () => {
      await Promise.all(
        [...readers, ...readers, ...readers].map(async ({ request, own, foreign }) => {
          const reply = await request.get('/dead-letters');
          const html = await reply.text();
          expect(reply.headers()['cache-control']).toContain('no-store');
          expect(html).not.toContain(foreign);
          expect(html).not.toContain(SCRIPT);
          if (html.includes(`>${own}<`)) drawn.add(own);
        }),
      );
      return drawn.size;
    };
    await expect.poll(drawAll).toBe(2);
  });

  await test.step('the pages that a paged engineer opens first start with little script', async () => {
    async function readScript(path: string) {
      const html = await (await page.request.get(path)).text();
      const sources = [...html.matchAll(/<script src="([^"]+)"(?![^>]*noModule)/g)];
      const scripts = await Promise.all(
        sources.map(async ([, url]) => (await page.request.get(url)).text()),
      );
      return scripts.join('');
    }
    for (const path of ['/', '/dead-letters']) {
      const kb = (await readScript(path)).length / 1000;
      expect(kb, `kB of script for ${path}`).toBeGreaterThan(100);
      expect(kb, `kB of script for ${path}`).toBeLessThan(650);
    }
    const hasZod = async (path: string) => (await readScript(path)).includes('ZodError');
    expect(await hasZod('/settings/collectors')).toBe(true);
    for (const path of ['/groups/1', '/dead-letters/1', '/batches/1', '/approvals'])
      expect(await hasZod(path), `zod in ${path}`).toBe(false);

    // Read from the build, since an idle page fetches every dialog's script ahead.
    const imports = (await readScript('/')).match(/Promise\.all\(\["static\/chunks[^\]]+/g);
    const onDemand = await Promise.all(
      imports.map(async (one) => {
        const paths = one.match(/static\/chunks[^"]+/g);
        const read = async (path: string) => (await page.request.get(`/_next/${path}`)).text();
        return (await Promise.all(paths.map(read))).join('');
      }),
    );
    const palette = onDemand.filter((script) => script.includes('By number in Nixie'));
    expect(palette.length).toBeGreaterThan(0);
    expect(palette.join('').includes('ZodError'), 'zod in the palette').toBe(false);
  });

  await test.step('with the API cut off, a page and a link that was pointed at still show rows', async () => {
    await page.route('**/api/v1/dead-letters**', () => {});
    const row = page.getByRole('row', { name: /north-order/ });
    await expect(async () => {
      await page.goto('/dead-letters');
      await expect(page.getByRole('heading', { name: 'Dead letters' })).toBeVisible();
      expect(await row.count()).toBe(1);
    }).toPass();
    await expect(row).toContainText(SCRIPT);
    await expect(page.locator('script[data-query]')).toHaveCount(0);

    const link = page.getByRole('link', { name: 'Dead letters' });
    await expect(async () => {
      await page.goto('/batches');
      const fetched = page.waitForEvent(
        'requestfinished',
        (request) => request.url().includes('/dead-letters') && !request.url().includes('_rsc'),
      );
      await link.hover();
      await fetched;
      await link.click();
      await expect(page.getByRole('heading', { name: 'Dead letters' })).toBeVisible();
      expect(await row.count()).toBe(1);
    }).toPass();
  });
});
