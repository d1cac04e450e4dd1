import { readFile } from 'node:fs/promises';
import { expectAccessibleInBothSchemes, giveReason } from './batch-steps';
import {
  addOrders,
  editor,
  reportBody,
  retype,
  saveRevision,
  shownBody,
  storedBody,
} from './console-steps';
import { expect, signIn, test } from './support/fixtures';

test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

async function download(page) {
  const started = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download the body' }).click();
  return readFile(await (await started).path());
}

async function replay(who, id) {
  const { body } = await who.post('/batches', { action: 'replay', reason: 'Corrected', ids: [id] });
  expect((await who.post(`/batches/${body.id}/submit`)).status).toBe(200);
}

test('viewing and correcting keep every byte that was not edited @slow', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url);
  await signIn(page, await nixie.person('operator'));

  await test.step('numbers stay as written in the viewer, a copy, a download and a replay', async () => {
    const body = '{"ledger":9007199254740993,"fee":2.50,"tag":"x"}';
    const id = await reportBody(nixie, 'numbers', body);
    await page.goto(`/dead-letters/${id}`);
    await expect(shownBody(page)).toHaveText(
      '{ "ledger": 9007199254740993, "fee": 2.50, "tag": "x" }',
    );
    await page.getByRole('button', { name: 'Copy the body' }).click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(body);
    expect((await download(page)).toString()).toBe(body);

    await page.keyboard.press('e');
    await retype(page, 'x', 'y');
    await expect(page.getByRole('group', { name: 'Changes to the body' })).toContainText(
      '"tag": "y"',
    );
    await expectAccessibleInBothSchemes(page);
    await saveRevision(page);
    await page.getByRole('button', { name: 'Replay' }).click();
    await expect(page.getByRole('dialog', { name: 'Replay 1 item' })).toBeVisible();
    await replay(nixie.admin, id);
    expect((await receiver.waitFor(1))[0].body.toString()).toBe(body.replace('x', 'y'));
  });

  const texts = {
    crlf: '{\r\n  "city": "x",\r\n  "n": 1.0\r\n}\r\n',
    mixed: 'a=1\nb=x\r\nc=3\rd=4\r\n',
    bom: '\uFEFF{"zz":1, "10":2,"city" : "x","zz":4}\n',
    'bom-lines': '\uFEFFx,b\r\n1,2',
  };
  for (const [name, body] of Object.entries(texts)) {
    await test.step(`one byte differs: ${name}`, async () => {
      const id = await reportBody(nixie, name, body);
      await page.goto(`/dead-letters/${id}/correct`);
      await retype(page, 'x', 'y');
      await saveRevision(page);
      expect(await storedBody(nixie, id)).toEqual(Buffer.from(body.replace('x', 'y')));
    });
  }

  await test.step('binary shows as hex, and is replaced by a file', async () => {
    const bytes = Buffer.from([0x1f, 0x8b, 0x08, 0x00, 0xff, 0xfe]);
    const headers = [
      ['hop', 'a'],
      ['hop', 'b'],
      ['n', 5],
      ['none', null],
    ];
    const id = await reportBody(nixie, 'gzip', bytes, { headers });
    const before = (await nixie.admin.get(`/dead-letters/${id}`)).body.headers;
    await page.goto(`/dead-letters/${id}`);
    await expect(shownBody(page)).toContainText('1f 8b 08 00 ff fe');
    expect(await download(page)).toEqual(bytes);

    await page.getByRole('link', { name: 'Correct' }).click();
    const buffer = Buffer.from([0x00, 0x80, 0x0d]);
    await page
      .getByLabel('Replacement file')
      .setInputFiles({ name: 'new.bin', mimeType: 'application/octet-stream', buffer });
    await expect(page.getByText('The body becomes new.bin')).toBeVisible();
    await page.getByLabel('Header 2 value').fill('c');
    await saveRevision(page);
    expect(await storedBody(nixie, id)).toEqual(buffer);
    expect((await nixie.admin.get(`/dead-letters/${id}`)).body.headers).toEqual(
      before.with(1, ['hop', 'c']),
    );
  });

  await test.step('a large body is a labelled preview that cannot be edited', async () => {
    const body = JSON.stringify({ text: 'é'.repeat(1_500_000) });
    const id = await reportBody(nixie, 'large', body);
    await page.goto(`/dead-letters?open=${id}`);
    await expect(page.getByText('Preview: the first 64 KiB of 2.9 MiB')).toBeVisible();
    await expect(shownBody(page)).toContainText('"text": "ééé');
    expect((await shownBody(page).textContent()).length).toBeLessThan(65_536);
    expect((await download(page)).equals(Buffer.from(body))).toBe(true);

    await page.getByRole('link', { name: 'Correct' }).click();
    await expect(page.getByText('too large to edit here')).toBeVisible();
    await expect(editor(page)).toHaveCount(0);
    await page.getByRole('button', { name: 'Add a header' }).click();
    await page.getByLabel('Header 1 name').fill('x-note');
    await saveRevision(page);
    expect((await storedBody(nixie, id)).equals(Buffer.from(body))).toBe(true);
  });
});

test('a mask is never saved, and nobody’s edit is lost to another’s', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url, { maskPaths: ['/account'] });
  const body = '{"account":"NL00TEST0001","city":"Lyno","zip":"69000","fee":2.50}';
  const id = await reportBody(nixie, 'masked', body);
  const colleague = await nixie.person('owner');
  await signIn(page, await nixie.person('operator'), `/dead-letters/${id}/correct`);

  await retype(page, 'Lyno', 'Lyon');
  await retype(page, '2.50', '9007199254740993.10');
  await expect(editor(page)).not.toContainText('NL00TEST');
  const patch = [{ op: 'replace', path: '/zip', value: '69001' }];
  const theirs = await colleague.post(`/dead-letters/${id}/revisions`, {
    baseRevision: 0,
    reason: 'Wrong zip',
    patch,
  });
  expect(theirs.status).toBe(201);

  const conflict = page.getByRole('region', { name: 'Conflict' });
  await expect(conflict).toContainText('Sample Owner saved revision 1');
  await expect(conflict).toContainText('"zip": "69001"');
  await expect(editor(page)).toContainText('Lyon');
  await expectAccessibleInBothSchemes(page);
  await conflict.getByRole('button', { name: 'Put my edit on top' }).click();
  await saveRevision(page, 2);

  await page.getByRole('link', { name: 'Back to the dead letter' }).click();
  await expect(shownBody(page)).toContainText('Lyon');
  expect(await page.content()).not.toContain('NL00TEST');
  await page.getByRole('button', { name: 'Reveal' }).click();
  await giveReason(page, 'Checking the account', 'Reveal');
  await expect(shownBody(page)).toContainText('NL00TEST0001');
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText(
    'Checking the account',
  );
  await expectAccessibleInBothSchemes(page);

  receiver.respond(() => 'hang');
  await replay(colleague, id);
  expect((await receiver.waitFor(1))[0].body.toString()).toBe(
    '{"account":"NL00TEST0001","city":"Lyon","zip":"69001","fee":9007199254740993.10}',
  );
  await page.goto(`/dead-letters/${id}/correct`);
  await expect(page.getByText(/Held by batch \d+/)).toBeVisible();

  await signIn(page, await nixie.person('viewer'), `/dead-letters/${id}`);
  await expect(
    page.getByText('Reading the body and headers needs the operator role'),
  ).toBeVisible();
  await expect(page.getByRole('button', { name: 'Replay' })).toBeDisabled();
  expect(await page.content()).not.toContain('Lyon');
});

test('what someone may not see any more goes from their open pages', async ({
  page,
  nixie,
  receiver,
}) => {
  await addOrders(nixie, receiver.url, { maskPaths: ['/account'] });
  const id = await reportBody(nixie, 'watched', '{"account":"NL00TEST0001","city":"Lyno"}');
  const patch = [{ op: 'replace', path: '/city', value: 'Lyon' }];
  const correction = { action: 'correct', reason: 'Misspelt', ids: [id], patch };
  const { body: batch } = await nixie.admin.post('/batches', correction);
  const person = await nixie.person('admin');
  await signIn(page, person, '/audit');
  const open = async (path) => {
    const tab = await page.context().newPage();
    await tab.goto(path);
    return tab;
  };
  // As coming back to a tab does, which saves waiting for its next check.
  const main = async (tab) => {
    await tab.evaluate(() => window.dispatchEvent(new Event('visibilitychange')));
    return tab.getByRole('main');
  };

  const elsewhere = await page.context().browser().newContext({ baseURL: nixie.url });
  const other = await elsewhere.newPage();
  await signIn(other, person, `/dead-letters/${id}`);
  await other.getByRole('button', { name: 'Reveal' }).click();
  await giveReason(other, 'Checking the account', 'Reveal');
  await expect(shownBody(other)).toContainText('NL00TEST0001');
  const one = await open(`/dead-letters/${id}/correct`);
  await retype(one, 'Lyno', 'Nice');
  const many = await open(`/correct?ids=${id}`);
  await many
    .getByRole('textbox', { name: 'Example' })
    .fill('{"account":"NL00TEST0002","city":"Lyno"}');
  await expect(many.getByRole('main')).toContainText('NL00TEST0002');

  await test.step('a reveal ends', async () => {
    const { csrfToken } = await (await other.request.get('/api/auth/csrf')).json();
    await other.request.post('/api/auth/signout', { form: { csrfToken, json: 'true' } });
    await elsewhere.close();
    for (const tab of [one, many]) {
      await expect(await main(tab)).toContainText('The reveal has ended');
      expect(await tab.content()).not.toContain('NL00TEST');
    }
  });

  await test.step('a mask is added', async () => {
    await many.getByRole('button', { name: 'Start again' }).click();
    await expect(many.getByRole('main')).toContainText('Lyno');
    await one.goto(`/batches/${batch.id}`);
    await expect(one.getByRole('main')).toContainText('Lyno');
    await nixie.admin.patch('/destinations/orders', { maskPaths: ['/account', '/city'] });
    for (const tab of [one, many]) await expect(await main(tab)).not.toContainText('Lyno');
  });

  await test.step('a role is narrowed to another team', async () => {
    await nixie.admin.post('/teams', { slug: 'other', name: 'Other' });
    await expect(page.getByRole('main')).toContainText('orders');
    const { id: userId } = (await person.get('/me')).body;
    await nixie.admin.patch(`/users/${userId}`, { roles: [{ role: 'admin', team: 'other' }] });
    for (const tab of [one, many])
      await expect(await main(tab)).toContainText('You cannot see this');
    await expect(await main(page)).toContainText('added the team');
    await expect(page.getByRole('main')).not.toContainText('orders');
  });
});
