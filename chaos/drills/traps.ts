import type { Query } from '../store';

/*
 * A trap is a trigger that, while it is armed, holds a transaction still at a chosen write and names the
 * process that it belongs to. So a kill lands at that point however fast or slow the machine is.
 */

interface Trap {
  on: string;
  when: string;
  /** It holds the commit, which goes through although its process never hears so. Otherwise the work is lost. */
  atCommit?: boolean;
  /** See `SLOW_STEPS`. */
  slowsSteps?: boolean;
}

/** A step that has done its work and is storing its place, when an earlier step of its pass has committed. */
function inPass(kind: string, pass: string, slowsSteps = false): Trap {
  // A correction and a move keep their cursors elsewhere, and their first place is stored before any step.
  const hasBegun = ['correct', 'move'].includes(pass)
    ? 'old.step_count > 1'
    : `(old.place::json ->> 'seen')::int > 0`;
  return {
    on: 'update of step_count or delete on batch_jobs',
    when: `old.kind = '${kind}' and old.place::json ->> 'pass' = '${pass}' and ${hasBegun}`,
    slowsSteps,
  };
}

function inSweep(change: string): Trap {
  return {
    on: 'update or delete on sweeps',
    when: `old.after_item > 0 and old.change::json -> '${change}' is not null`,
  };
}

const LATER_PAGE = {
  on: 'update of collected_count on collectors',
  when: 'old.collected_count > 0',
};
const ATTEMPT = 'insert on attempts';

export const TRAPS = {
  'prepare: freeze': inPass('prepare', 'freeze'),
  'prepare: order': inPass('prepare', 'order', true),
  'prepare: dry run': inPass('prepare', 'dry run'),
  'prepare: survey': inPass('prepare', 'survey', true),
  'hold: hold': inPass('hold', 'hold'),
  'hold: order': inPass('hold', 'order', true),
  'hold: survey': inPass('hold', 'survey', true),
  'run: feed': inPass('run', 'feed'),
  'run: close': inPass('run', 'close'),
  'run: correct': inPass('run', 'correct'),
  'run: move': inPass('run', 'move'),
  'stop: let go': inPass('stop', 'let go'),
  'sweep: sensitivity': inSweep('raiseTo'),
  'sweep: team': inSweep('team'),
  approval: { on: 'insert on audit_records', when: `new.action = 'batch.approved'` },
  confirmation: { on: ATTEMPT, when: `new.origin = 'confirmation'`, atCommit: true },
  'missed deadline': { on: ATTEMPT, when: `new.category = 'outcome_unknown'` },
  'Retry-After': { on: ATTEMPT, when: 'new.status = 429', atCommit: true },
  'rule: spending': { on: 'insert on rule_runs', when: 'true' },
  // The second batch, so that it is never the same transaction as the trap above.
  'rule: spent': { on: 'insert on rule_runs', when: 'new.taken < 100', atCommit: true },
  'rule: submitting': { on: 'insert on audit_records', when: `new.action = 'batch.submitted'` },
  'rule: counting': { on: 'update of ended_at on rule_runs', when: 'true' },
  'broker: page read': LATER_PAGE,
  'broker: page stored': { ...LATER_PAGE, atCommit: true },
  'broker: published': { on: ATTEMPT, when: `new.origin = 'replay'` },
} satisfies Record<string, Trap>;
export type TrapName = keyof typeof TRAPS;

/** Row security does not bind a superuser, so the processes connect as this role. */
const ROLE = 'drilled';

const SPRING = `
  create schema chaos;
  create table chaos.armed (trap text primary key, slows_steps boolean not null);
  create function chaos.spring() returns trigger language plpgsql as $$ begin
    while exists (select from chaos.armed where trap = tg_name) loop
      perform set_config('application_name', 'trapped/' || tg_name || '/' || current_setting('chaos.member'), true);
      perform pg_sleep(0.02);
    end loop;
    return null;
  end $$`;

/**
 * One transaction takes steps for 60 ms, so a fast machine could do a whole pass with no commit inside it.
 * Some passes only read, where no trigger fires. A policy can make each of their steps outlast that time.
 */
const SLOW_STEPS = `
  create function chaos.dawdle() returns boolean language sql as $$
    select pg_sleep(0.061) where exists (select from chaos.armed where slows_steps);
    select true $$;
  alter table batch_items enable row level security, force row level security;
  create policy dawdle on batch_items using ((select chaos.dawdle()))`;

export async function installTraps(query: Query, url: string): Promise<void> {
  const { username, password } = new URL(url);
  await query(`create role ${ROLE} login password '${password}' in role ${username}`);
  await query(SPRING);
  await query(SLOW_STEPS);
  for (const [name, { on, when, atCommit }] of Object.entries<Trap>(TRAPS)) {
    await query(`
      create constraint trigger "${name}" after ${on} ${atCommit ? 'initially deferred' : ''}
      for each row when (${when}) execute function chaos.spring()`);
  }
}

/** The address by which a trap knows this member of the fleet. */
export function urlFor(url: string, member: string): string {
  return Object.assign(new URL(url), { username: ROLE, search: `chaos.member=${member}` }).href;
}

export async function arm(query: Query, name: TrapName): Promise<void> {
  const { slowsSteps = false }: Trap = TRAPS[name];
  await query(`insert into chaos.armed values ($1, ${slowsSteps})`, name);
}

export async function disarm(query: Query, name: TrapName): Promise<void> {
  await query('delete from chaos.armed where trap = $1', name);
}

export interface Caught {
  trap: TrapName;
  member: string;
}

export async function findCaught(query: Query): Promise<Caught | undefined> {
  const [caught] = await query<Caught>(`
    select trap, split_part(application_name, '/', 3) as member
    from pg_stat_activity join chaos.armed on trap = split_part(application_name, '/', 2)`);
  return caught;
}
