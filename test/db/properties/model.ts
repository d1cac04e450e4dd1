/*
 * The rules of docs/architecture.md and docs/batches.md, with no database and no code of Nixie's.
 * Which waiting item goes next is left open: the model is told of each send, and judges it.
 */

export const CONCURRENCY = 2;
export const MAX_ATTEMPTS = 2;
export const APPROVAL_THRESHOLD = 2;

const HOUR_MS = 3_600_000;
const LIFETIME_MS = { draft: HOUR_MS, awaiting_approval: 72 * HOUR_MS, paused: 168 * HOUR_MS };
const LIVE = ['awaiting_approval', 'running', 'paused'];
const APPLIED = { discard: ['discarded'], restore: ['open'], resolve: ['resolved', 'manual'] };

/** The statuses in which a batch takes each command. */
export const TAKEN_IN = {
  submit: ['draft'],
  approve: ['awaiting_approval'],
  reject: ['awaiting_approval'],
  pause: ['running'],
  resume: ['paused'],
  cancel: ['draft', ...LIVE],
};

export const takes = (action, item) => item.state === (action === 'restore' ? 'discarded' : 'open');

export class Model {
  items = [];
  batches = [];
  nowMs = 0;

  constructor(readonly settings: { idempotent: boolean; completion: string }) {}

  /** `part` is the item's place in the batch that holds it. */
  add(id, name) {
    const fresh = { state: 'open', resolution: null, revision: 0, attemptCount: 1, part: null };
    this.items.push({ id, name, ...fresh });
  }

  reportAgain(item, { isOld }) {
    item.attemptCount += 1;
    if (isOld) return;
    if (item.part) item.part.lastFailure = 'failed';
    if (item.part?.sending) item.part.overtakenBy = 'report';
    else if (item.state === 'unconfirmed') this.end(item.part, 'failed');
    else if (item.state === 'resolved') this.move(item, 'open');
  }

  draft(id, action, selected) {
    const batch = { id, action };
    batch.parts = selected
      .filter((item) => takes(action, item))
      .map((item) => ({ batch, item, seen: { ...item }, outcome: 'waiting', tries: 0 }));
    this.batches.push(batch);
    this.enter(batch, 'draft');
  }

  command(batch, name) {
    if (name === 'submit') this.submit(batch);
    else if (name === 'approve') this.start(batch);
    else if (name === 'pause') this.enter(batch, 'paused');
    else if (name === 'resume') this.enter(batch, 'running');
    else this.stop(batch, name === 'reject' ? 'rejected' : 'cancelled');
  }

  get sending() {
    return this.items.filter(({ part }) => part?.sending);
  }

  get sendable() {
    return this.items.filter(
      ({ part }) => part?.batch.status === 'running' && part.outcome === 'waiting' && !part.sending,
    );
  }

  get unconfirmed() {
    return this.items.filter(({ state }) => state === 'unconfirmed');
  }

  beginSend({ part }) {
    Object.assign(part, { sending: true, overtakenBy: null });
  }

  /** `reply` is a status, or `drop` for an outcome that is never learnt. */
  endSend(item, reply) {
    const { part } = item;
    item.attemptCount += 1;
    part.tries += 1;
    part.sending = false;
    if (part.overtakenBy === 'processed') return this.end(part, 'confirmed', 'confirmed');
    if (part.overtakenBy === 'failed') return this.end(part, 'failed');
    if (reply !== 200) return this.fail(part, reply);
    if (part.overtakenBy) return this.end(part, 'failed');
    if (this.settings.completion === 'handoff') return this.end(part, 'accepted', 'accepted');
    part.outcome = item.state = 'unconfirmed';
  }

  confirm(item, outcome) {
    const { part } = item;
    if (part?.sending) part.overtakenBy = outcome;
    else if (part?.tries && outcome === 'failed') this.end(part, 'failed');
    else if (outcome === 'failed') {
      if (item.state === 'resolved') this.move(item, 'open');
    } else if (part) this.end(part, part.tries ? 'confirmed' : 'skipped', 'confirmed');
    else this.move(item, 'resolved', 'confirmed');
  }

  /** For longer than a claim lasts or a confirmation is awaited. */
  passTime(ms) {
    this.nowMs += ms;
    for (const item of this.unconfirmed) this.end(item.part, 'unknown');
    for (const item of this.sending) this.endSend(item, 'drop');
    for (const batch of this.batches)
      if (batch.deadlineMs <= this.nowMs) this.stop(batch, 'expired');
  }

  private move(item, state, resolution = null) {
    Object.assign(item, { state, resolution, part: null });
  }

  private enter(batch, status) {
    Object.assign(batch, { status, deadlineMs: this.nowMs + (LIFETIME_MS[status] ?? Infinity) });
  }

  private submit(batch) {
    for (const part of batch.parts) {
      const { item, seen } = part;
      const isSame = ['state', 'revision', 'attemptCount'].every((key) => item[key] === seen[key]);
      if (isSame) Object.assign(item, { state: 'held', part });
      else part.outcome = 'skipped';
    }
    const needsApproval =
      batch.action !== 'restore' && this.held(batch).length > APPROVAL_THRESHOLD;
    if (needsApproval) this.enter(batch, 'awaiting_approval');
    else this.start(batch);
  }

  private held(batch) {
    return batch.parts.filter((part) => part.item.part === part);
  }

  private start(batch) {
    this.enter(batch, 'running');
    for (const part of batch.action === 'replay' ? [] : this.held(batch)) {
      part.outcome = 'applied';
      this.move(part.item, ...APPLIED[batch.action]);
    }
    this.finishIfDone(batch);
  }

  private stop(batch, status) {
    if (batch.status === 'draft') for (const part of batch.parts) part.outcome = 'skipped';
    this.enter(batch, status);
    for (const part of this.held(batch)) {
      if (part.sending || part.outcome === 'unconfirmed') continue;
      this.end(part, part.tries > 0 ? part.lastFailure : 'skipped');
    }
  }

  private fail(part, reply) {
    part.lastFailure = reply === 'drop' ? 'unknown' : 'failed';
    const mayPass = reply === 503 || (reply === 'drop' && this.settings.idempotent);
    const isRetried = mayPass && part.tries < MAX_ATTEMPTS && LIVE.includes(part.batch.status);
    if (!isRetried) this.end(part, part.lastFailure);
  }

  private end(part, outcome, resolution = null) {
    part.outcome = outcome;
    this.move(part.item, resolution ? 'resolved' : 'open', resolution);
    this.finishIfDone(part.batch);
  }

  private finishIfDone(batch) {
    const isUnderWay = batch.status === 'running' || batch.status === 'paused';
    if (isUnderWay && this.held(batch).length === 0) this.enter(batch, 'finished');
  }
}
