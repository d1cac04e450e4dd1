import { describe, expect, test } from 'vitest';
import { bodyOf, createDriver } from '../support/driver';
import { idsSent, useIncident } from '../support/incident';

const t = useIncident();
const HOUR_MS = 3_600_000;
const approve = (batch, client = t.owner) =>
  client.post(`/batches/${batch.id}/approve`, { planHash: batch.planHash });
const historyOf = async (batch) =>
  (await t.nixie.admin.get(`/audit?batchId=${batch.id}`)).body.items.toReversed();

describe('selecting', () => {
  test('“everything that matches” is exactly that, and a misspelt qualifier is an error', async () => {
    await t.driver.report(
      ...Array.from({ length: 120 }, (_, n) =>
        t.driver.failure(`e${n}`, {}, { status: n < 70 ? 401 : 503 }),
      ),
    );
    const batch = await t.driver.submit('discard', {
      q: `destination:${t.slug} category:authentication`,
    });
    expect(batch).toMatchObject({ status: 'finished', total: 70, counts: { applied: 70 } });

    for (const q of [`destination:${t.slug} categroy:authentication`, '', '  ', undefined]) {
      expect(
        (await t.operator.post('/batches', { action: 'discard', reason: 'r', q })).status,
      ).toBe(422);
    }
    expect(await t.driver.list('state:open')).toHaveLength(50);
  });

  test('a selection over several destinations lists them, and each part drafts alone', async () => {
    const ids = await t.driver.report(t.driver.failure('e'), {
      ...t.driver.failure('e'),
      destination: 'another',
    });
    const { body } = await t.operator.post('/batches', { action: 'discard', reason: 'r', ids });
    expect(body).toMatchObject({
      status: 422,
      destinations: [
        { destination: 'another', count: 1 },
        { destination: t.slug, count: 1 },
      ],
    });

    await t.driver.replay({ ids, q: body.destinations[1].q });
    expect(t.receiver.requests).toHaveLength(1);
    expect((await t.driver.item(ids[1])).state).toBe('open');
  });

  test('a draft holds nothing, and previews what is left out, the warnings and the headers', async () => {
    const ids = await t.driver.report(
      t.driver.failure(
        'contract',
        {
          headers: [
            ['x-kept', '1'],
            ['host', 'old'],
            ['x-null', null],
          ],
        },
        { status: 422 },
      ),
      t.driver.failure('unknown', {}, { category: 'outcome_unknown' }),
      t.driver.failure('older', { orderingKey: 'k', time: '2026-01-01T00:00:00Z' }),
      t.driver.failure('newer', { orderingKey: 'k', time: '2026-01-02T00:00:00Z' }),
    );
    const resolving = await t.driver.submit('resolve', { ids: [ids[3]] });

    expect(await t.driver.draft('replay', { pace: { ratePerSecond: 2 } })).toMatchObject({
      status: 'draft',
      total: 3,
      estimatedDurationMs: 1500,
      leftOut: [
        {
          count: 1,
          ids: [ids[3]],
          reason: expect.stringContaining(`Already resolved by batch ${resolving.id}`),
        },
      ],
      warnings: ['unchanged_contract_fault', 'unknown_outcome', 'newer_event'].map((kind) => ({
        kind,
        count: 1,
      })),
      headers: {
        kept: ['x-kept'],
        dropped: [
          { name: 'host', reason: 'hop_by_hop' },
          { name: 'x-null', reason: 'unsendable' },
        ],
      },
    });
    expect(await t.driver.list('state:open')).toHaveLength(3);
    expect((await t.driver.item(ids[3])).resolution).toBe('manual');
  });

  test('later arrivals stay out, even backdated ones, and are shown as new', async () => {
    await t.configure({ sensitivity: 'customer_facing' });
    await t.driver.reportMany(40);
    const draft = await t.driver.draft('replay');
    await t.driver.reportMany(14, 'late');
    await t.driver.report(
      t.driver.failure('backdated', {}, { lastAttemptAt: '2020-01-01T00:00:00Z' }),
    );
    bodyOf(await approve(await t.driver.command(draft, 'submit')));

    await t.driver.reaches(draft, { status: 'finished', total: 40, newSinceDraft: 15 });
    expect(idsSent(t.receiver).sort()).toEqual(
      Array.from({ length: 40 }, (_, n) => `e${n}`).sort(),
    );
  });

  test('an item corrected after the preview is skipped, with the later events of its key', async () => {
    const keyed = (id, day) =>
      t.driver.failure(id, { orderingKey: 'k', time: `2026-01-0${day}T00:00:00Z` });
    const [first] = await t.driver.report(
      keyed('first', 1),
      keyed('second', 2),
      t.driver.failure('other'),
    );
    const draft = await t.driver.draft('replay');
    bodyOf(
      await t.owner.post(`/dead-letters/${first}/revisions`, {
        baseRevision: 0,
        reason: 'r',
        body: 'changed',
      }),
    );
    expect((await t.driver.command(draft, 'submit')).planHash).not.toBe(draft.planHash);

    await t.driver.reaches(draft, { status: 'finished', counts: { accepted: 1, skipped: 2 } });
    const { items } = bodyOf(await t.operator.get(`/batches/${draft.id}/items?outcome=skipped`));
    expect(items.map(({ detail }) => detail)).toEqual([
      'Corrected after the preview',
      expect.stringContaining('Held back'),
    ]);
    expect(idsSent(t.receiver)).toEqual(['other']);
  });

  test('an event does not overtake an earlier one of its key in another batch, even at one instant', async () => {
    await t.configure({ approvalThreshold: 1 });
    const ids = await t.driver.report(
      ...['create', 'update', 'close'].map((id) => t.driver.failure(id, { orderingKey: 'k' })),
    );
    const first = await t.driver.submit('replay', { ids: ids.slice(0, 2) });
    const second = await t.driver.replay();
    const { items } = bodyOf(await t.operator.get(`/batches/${second.id}/items`));
    expect(items).toMatchObject([
      { outcome: 'skipped', detail: expect.stringContaining(`batch ${first.id}`) },
    ]);
    expect(t.receiver.requests).toEqual([]);
  });

  test('an event is not sent beside a later one of its key, even if drafted first, until that batch has ended', async () => {
    const { driver } = t;
    await t.configure({ approvalThreshold: 2 });
    const [create, unrelated, ...later] = await driver.report(
      ...['create', 'unrelated', 'update', 'ship', 'close'].map((id) =>
        driver.failure(id, { orderingKey: id === 'unrelated' ? 'other' : 'k' }),
      ),
    );
    const draft = await driver.draft('replay', { ids: [create, unrelated] });
    const other = await driver.submit('replay', { ids: later });
    await driver.reaches(await driver.command(draft, 'submit'), { status: 'finished' });
    const { items } = bodyOf(await t.operator.get(`/batches/${draft.id}/items?outcome=skipped`));
    expect(items).toMatchObject([
      {
        deadLetter: { id: create, state: 'open' },
        detail: expect.stringContaining(`batch ${other.id}`),
      },
    ]);

    await driver.command(other, 'cancel');
    await driver.replay({ ids: [create, later[0]] });
    const sent = t.receiver.requests.map(({ body }) => JSON.parse(String(body)).id);
    expect(sent).toEqual(['unrelated', 'create', 'update']);
  });

  test('the preview warns of an earlier event left out and of a missing body; a changed plan is not submitted', async () => {
    const keyed = (id, day) =>
      t.driver.failure(id, {
        orderingKey: 'k',
        time: `2026-01-0${day}T00:00:00Z`,
        body: undefined,
      });
    const [, second] = await t.driver.report(keyed('first', 1), keyed('second', 2));
    const { id, planHash, warnings } = await t.driver.draft('replay', { ids: [second] });
    expect(warnings.map(({ kind }) => kind)).toEqual(['earlier_event', 'empty_body']);
    bodyOf(await t.operator.patch(`/batches/${id}`, { pace: { ratePerSecond: 1 } }));
    expect((await t.operator.post(`/batches/${id}/submit`, { planHash })).status).toBe(409);
  });

  test('of two replays and a discard submitted at once, one wins and the others learn who', async () => {
    await t.driver.reportMany(5);
    const drafts = [
      await t.driver.draft('replay'),
      await t.driver.draft('replay'),
      await t.driver.draft('discard'),
    ];
    await Promise.all(drafts.map((draft) => t.driver.command(draft, 'submit')));
    const ended = await Promise.all(
      drafts.map((draft) => t.driver.reaches(draft, { status: 'finished' })),
    );
    const [winner, ...losers] = ended.sort((a, b) => a.counts.skipped - b.counts.skipped);

    expect(ended.map(({ counts }) => counts.skipped)).toEqual([0, 5, 5]);
    expect(t.receiver.requests).toHaveLength(winner.action === 'replay' ? 5 : 0);
    for (const loser of losers) {
      const [{ detail }] = (await t.operator.get(`/batches/${loser.id}/items`)).body.items;
      expect(detail).toMatch(new RegExp(`batch ${winner.id},.* requested by Sample operator`));
    }
  });

  test('a discard is undone by restoring its batch, and both stay in the history', async () => {
    const ids = await t.driver.reportMany(200);
    const discard = await t.driver.submit('discard');
    await t.driver.submit('discard', { ids: await t.driver.reportMany(1, 'unrelated') });
    await t.driver.submit('restore', { q: `batch:${discard.id} outcome:applied` });

    expect((await t.driver.list('state:open')).map(({ id }) => id).sort()).toEqual(ids.sort());
    const decisions = (await t.driver.item(ids[0])).timeline.filter(
      ({ kind }) => kind === 'decision',
    );
    expect(decisions.map(({ record }) => record.details.action)).toEqual(['discard', 'restore']);
  });
});

describe('approving', () => {
  async function request(settings = {}, rest = {}) {
    await t.configure({ sensitivity: 'customer_facing', ...settings });
    await t.driver.reportMany(3);
    return t.driver.submit('replay', rest);
  }

  test('nothing moves until another owner approves the exact plan, once', async () => {
    const batch = await request();
    expect(batch).toMatchObject({ status: 'awaiting_approval', approval: { required: 1 } });
    expect(await t.driver.list('state:held')).toHaveLength(3);
    for (const client of [
      t.operator,
      t.nixie.admin,
      await t.nixie.person('owner', 'other'),
      await t.nixie.person('auditor'),
    ]) {
      expect((await approve(batch, client)).status).toBe(403);
    }
    expect((await approve({ ...batch, planHash: 'another plan' })).status).toBe(409);
    expect(t.receiver.requests).toEqual([]);

    const together = await Promise.all([
      approve(batch),
      approve(batch, await t.nixie.person('owner')),
    ]);
    expect(together.map(({ status }) => status).sort()).toEqual([200, 409]);
    await t.driver.reaches(batch, { status: 'finished' });
    expect(t.receiver.requests).toHaveLength(3);
    expect((await historyOf(batch)).map(({ action }) => action)).toEqual([
      'batch.submitted',
      ...Array(4).fill('access.refused'),
      'batch.approved',
      'batch.finished',
    ]);
  });

  test('nobody approves what they requested or corrected, or submits another’s draft', async () => {
    await t.configure({ sensitivity: 'customer_facing' });
    const [own, corrected] = await t.driver.reportMany(2);
    const draft = await createDriver(t.owner, t.slug).draft('discard', { ids: [own] });
    expect((await t.operator.post(`/batches/${draft.id}/submit`)).status).toBe(403);
    bodyOf(await t.owner.post(`/batches/${draft.id}/submit`));
    expect((await approve(draft)).body).toMatchObject({
      status: 403,
      detail: expect.stringContaining('You requested'),
    });

    bodyOf(
      await t.owner.post(`/dead-letters/${corrected}/revisions`, {
        baseRevision: 0,
        reason: 'r',
        body: 'x',
      }),
    );
    const batch = await t.driver.submit('replay', { ids: [corrected] });
    expect(batch.approvers.map(({ id }) => id)).not.toContain(t.owner.id);
    expect((await approve(batch)).body).toMatchObject({
      status: 403,
      detail: expect.stringContaining('You corrected'),
    });
  });

  test('a two-owner rule needs two different owners', async () => {
    const batch = await request({ sensitivity: 'financial', approvalsRequired: 2 });
    expect(bodyOf(await approve(batch)).status).toBe('awaiting_approval');
    expect((await approve(batch)).status).toBe(409);
    bodyOf(await approve(batch, await t.nixie.person('owner', 'default')));
    await t.driver.reaches(batch, { status: 'finished' });
  });

  test('a standard batch needs approval only above the size threshold', async () => {
    await t.configure({ approvalThreshold: 2 });
    const ids = await t.driver.reportMany(5);
    expect((await t.driver.submit('discard', { ids: ids.slice(0, 2) })).status).toBe('finished');
    expect((await t.driver.submit('discard', { ids: ids.slice(2) })).status).toBe(
      'awaiting_approval',
    );
  });

  test('a rejection needs a reason and frees the items', async () => {
    const batch = await request();
    expect((await t.owner.post(`/batches/${batch.id}/reject`, {})).status).toBe(422);
    const rejected = bodyOf(
      await t.owner.post(`/batches/${batch.id}/reject`, { reason: 'Not yet' }),
    );
    expect(rejected).toMatchObject({
      status: 'rejected',
      statusReason: 'Not yet',
      counts: { skipped: 3 },
    });
    expect(await t.driver.list('state:open')).toHaveLength(3);
  });

  const setRate = (ratePerSecond) => async (batch) =>
    bodyOf(await t.operator.patch(`/batches/${batch.id}`, { pace: { ratePerSecond } }));
  test.each([
    ['a new address', 'voided', () => t.configure({ url: `${t.receiver.url}/elsewhere` })],
    ['a higher cap that raises its rate', 'voided', () => t.configure({ maxRatePerSecond: 11 })],
    [
      'a stricter rule',
      'voided',
      () => t.configure({ sensitivity: 'financial', approvalsRequired: 2 }),
    ],
    [
      'a new secret',
      'awaiting_approval',
      () => t.configure({ headers: { authorization: 'Bearer new' } }),
    ],
    ['a lower rate', 'awaiting_approval', setRate(5)],
  ])('after %s the request is %s', async (_, status, change) => {
    const batch = await request({ maxRatePerSecond: 10 }, { pace: { ratePerSecond: 50 } });
    await change(batch);
    expect((await t.driver.batch(batch.id)).status).toBe(status);
    expect((await approve(batch)).status).toBe(status === 'voided' ? 409 : 200);
  });

  test('raising an approved batch above its rate voids it and frees what is unsent', async () => {
    const batch = await request({}, { pace: { ratePerSecond: 0.01 } });
    bodyOf(await approve(batch));
    await t.driver.reaches(batch, { counts: { accepted: 1 } });
    expect(await setRate(1)(batch)).toMatchObject({
      status: 'voided',
      counts: { accepted: 1, skipped: 2 },
    });
  });

  test('a replay at a destination that stays paused expires too', async () => {
    bodyOf(await t.owner.post(`/destinations/${t.slug}/pause`));
    await t.driver.reportMany(1);
    const batch = await t.driver.submit('replay');
    await t.nixie.store.advanceClock(7 * 24 * HOUR_MS);
    await t.driver.reaches(batch, { status: 'expired', counts: { skipped: 1 } });
  });

  test('drafts, requests and paused batches expire, freeing their items', async () => {
    const ids = await t.driver.reportMany(6);
    await t.configure({ approvalThreshold: 2 });
    const draft = await t.driver.draft('replay', { ids: [ids[0]] });
    const requested = await t.driver.submit('replay', { ids: ids.slice(1, 4) });
    const paused = await t.driver.submit('replay', {
      ids: ids.slice(4),
      pace: { ratePerSecond: 0.01 },
    });
    await t.driver.reaches(paused, { counts: { accepted: 1 } });
    await t.driver.command(paused, 'pause');

    await t.nixie.store.advanceClock(HOUR_MS);
    expect((await t.operator.post(`/batches/${draft.id}/submit`)).status).toBe(409);
    await t.driver.reaches(draft, { status: 'expired' });
    expect((await t.driver.batch(requested.id)).status).toBe('awaiting_approval');
    await t.nixie.store.advanceClock(71 * HOUR_MS);
    await t.driver.reaches(requested, { status: 'expired' });
    expect((await t.driver.batch(paused.id)).status).toBe('paused');
    await t.nixie.store.advanceClock(96 * HOUR_MS);
    await t.driver.reaches(paused, { status: 'expired', counts: { accepted: 1, skipped: 1 } });
    expect(await t.driver.list('state:open')).toHaveLength(5);
  });
});
