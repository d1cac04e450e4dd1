import { sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { alertChannels, storeFacts } from '@/db/schema';
import type { RaisedKind } from '@/domain/triage/alert';
import { raiseAlerts } from '../../lifecycle/raise-alerts';
import { readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { closeIncidents } from './close-incidents';
import {
  failingDestinations,
  INCOMPLETE_COLLECTORS,
  overdueGroups,
  silentCollectors,
} from './conditions';

/** Remembers which conditions hold, and raises those that did not at the last look. A subject may name a part of itself, after a space. */
async function note(tx: Transaction, kind: RaisedKind, holding: SQL): Promise<void> {
  const begun = await tx.execute<{ team: string; topic: string; subject: string }>(sql`
    with holding as materialized (${holding}), ended as (
      delete from alert_conditions c where kind = ${kind}
        and not exists (select from holding h where (h.team, h.subject) = (c.team, c.subject))
    ), begun as (
      insert into alert_conditions (kind, team, subject) select ${kind}, team, subject from holding
      on conflict do nothing returning team, subject
    )
    select distinct team, topic, split_part(subject, ' ', 1) as subject
    from begun join holding using (team, subject)`);
  await raiseAlerts(tx, kind, [...begun]);
}

/** Looks for what no change brings about, only time. Take its lock before any channel's. */
export async function noteConditions(tx: Transaction): Promise<void> {
  await tx
    .insert(storeFacts)
    .values({ name: 'alert_watch_lock', value: '' })
    .onConflictDoUpdate({ target: storeFacts.name, set: { value: '' } });
  const now = await readClock(tx);
  await note(tx, 'group.overdue', overdueGroups(now));
  await note(tx, 'collector.silent', silentCollectors(now));
  await note(tx, 'collector.incomplete', INCOMPLETE_COLLECTORS);
  await note(tx, 'destination.failing', failingDestinations(now));
}

/** With no channel there is no need to look for what begins, since adding or enabling one looks first. */
export async function watchConditions(ctx: Context): Promise<void> {
  if ((await ctx.db.$count(alertChannels, sql`not disabled`)) > 0)
    await ctx.db.transaction(noteConditions);
  await closeIncidents(ctx);
}
