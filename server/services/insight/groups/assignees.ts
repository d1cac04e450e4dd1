import { and, eq, exists, gt, inArray, isNull, or, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { grants, users } from '@/db/schema';
import { enforce, rolesWith, type Actor } from '@/domain/access/abilities';
import type { Person } from '@/domain/access/replies';
import { parseId, parseInput, text, type Page } from '@/domain/common/input';
import { listAssigneesSchema } from '@/domain/triage/group-input';
import type { Context } from '../../platform/context';
import { readCursor, toPage } from '../../platform/paging';
import { personColumns } from '../../platform/person';
import { accessGroup } from './access';

/** People who can operate in one of these teams, in order of email. */
export function selectAssignees(
  db: Queryable,
  teams: string[],
  where: SQL | undefined,
  limit: number,
): Promise<Person[]> {
  const operates = db
    .select({ role: grants.role })
    .from(grants)
    .where(
      and(
        eq(grants.userId, users.id),
        inArray(grants.role, rolesWith('operate')),
        or(isNull(grants.team), inArray(grants.team, teams)),
      ),
    );
  return db
    .select(personColumns)
    .from(users)
    .where(and(isNull(users.disabledAt), exists(operates), where))
    .orderBy(users.email)
    .limit(limit);
}

export async function listAssignees(
  ctx: Context,
  actor: Actor,
  id: string,
  input: unknown,
): Promise<Page<Person>> {
  const { teams, can } = await accessGroup(ctx.db, actor, parseId(id, 'group'));
  enforce(can.change);
  const { limit, cursor } = parseInput(listAssigneesSchema, input);
  const from = readCursor(cursor, text(320));
  const people = await selectAssignees(
    ctx.db,
    teams,
    from ? gt(users.email, from) : undefined,
    limit + 1,
  );
  return toPage(
    people,
    limit,
    ({ email }) => email,
    (person) => person,
  );
}
