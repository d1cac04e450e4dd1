import { EVENT_HEADER } from '../plan';
import {
  addDestination,
  bodyOf,
  call,
  list,
  listReceived,
  makeIds,
  passBystander,
  report,
  until,
} from './calls';
import { compare, each, listItems } from './compare';
import { killDuring } from './kill';
import type { Stage } from './stage';

/** More than one batch, so that the second must heed what the first has spent. */
const PER_DAY = 430;
const DAILY = makeIds('daily', 460);
const TRIED = makeIds('tried', 10);
const HOPELESS = 'tried_0';
const PACE = { ratePerSecond: null, canary: 0, ramp: false, pauseAboveFailureRate: 1 };

async function addRule(stage: Stage, slug: string, destination: string, rest = {}): Promise<void> {
  const terms = {
    q: 'source:shop',
    action: 'replay',
    reason: 'A sample routine',
    afterMs: 0,
    pace: PACE,
  };
  await call(stage, '/rules', { slug, destination, ...terms, ...rest });
}

/** Moves the clock past each wait, until the destination's rules are off or have nothing left to take. */
function untilIdle({ query, clock }: Stage, slug: string): Promise<void> {
  const busy = `select batch_id is null as rests from rules r where destination = $1 and (batch_id is not null or enabled and (
    seen_through = 0 or exists (select from rule_items where rule = r.slug)
    or max_per_day <= (select sum(taken) from rule_runs where rule = r.slug)))`;
  return until(`the rules at ${slug}`, async () => {
    const rules = await query<{ rests: boolean }>(busy, slug);
    if (rules.length > 0 && rules.every(({ rests }) => rests)) await clock.skip(500);
    return rules.length === 0;
  });
}

/** A line for each batch that sent an event. A repeat after a kill belongs to the same try. */
function listTries(stage: Stage, slug: string): Promise<string[]> {
  return list(
    stage,
    `select e.id from attempts a join events e on e.key = a.event_key
     where a.destination = $1 and a.origin = 'replay' group by e.id, a.batch_id`,
    slug,
  );
}

async function reachDaysBound(stage: Stage): Promise<void> {
  await addDestination(stage, 'daily');
  await report(stage, 'daily', DAILY);
  await killDuring(stage, ['rule: spending', 'rule: spent'], async () => {
    await addRule(stage, 'daily', 'daily', { maxPerDay: PER_DAY });
    await untilIdle(stage, 'daily');
  });
  await passBystander(stage, 'beside-daily');
  const taken = DAILY.slice(0, PER_DAY);
  compare(stage, 'bounds', 'Tries in a day', {
    found: await listTries(stage, 'daily'),
    wanted: taken,
  });
  compare(stage, 'bounds', 'Events that arrived', {
    found: [...new Set(listReceived(stage, 'daily'))],
    wanted: taken.map((id) => bodyOf(id)),
  });
  compare(stage, 'decisions', 'The rule', {
    found: await list(
      stage,
      `select action from audit_records where destination = 'daily' and action like 'rule.%'`,
    ),
    wanted: ['rule.created', 'rule.disabled'],
  });
}

async function useUpTries(stage: Stage): Promise<void> {
  await addDestination(stage, 'tried');
  await report(stage, 'tried', TRIED);
  await killDuring(stage, ['rule: submitting', 'rule: counting'], async () => {
    for (const slug of ['first', 'second']) await addRule(stage, slug, 'tried');
    await untilIdle(stage, 'tried');
  });
  await stage.clock.skip(60_000);
  await passBystander(stage, 'beside-tried');
  compare(stage, 'bounds', 'Tries of each item', {
    found: await listTries(stage, 'tried'),
    wanted: [...TRIED, HOPELESS, HOPELESS],
  });
  compare(stage, 'finished', 'The items of two rules', {
    found: await listItems(stage, 'tried', 'state'),
    wanted: [`${HOPELESS} open`, ...each(TRIED.slice(1), 'resolved')],
  });
}

/** Both workers run the rules, and die around the commits that spend their bounds. */
export async function drillRule(stage: Stage): Promise<void> {
  stage.receiver.respond(({ headers }) => ({
    status: headers[EVENT_HEADER] === HOPELESS ? 422 : 200,
  }));
  await reachDaysBound(stage);
  await useUpTries(stage);
}
