import { randomBytes } from 'node:crypto';
import { eq, inArray } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { destinations, tokens } from '@/db/schema';
import {
  requireAbility,
  requireAbilityAnywhere,
  requireUser,
  type Actor,
  type UserActor,
} from '@/domain/access/abilities';
import type { CreatedToken } from '@/domain/access/replies';
import { createTokenSchema } from '@/domain/access/token';
import { parseInput } from '@/domain/common/input';
import { invalidField, Problem } from '@/domain/common/problem';
import { recordAudit } from '../../audit/record';
import type { Context } from '../../platform/context';
import { sha256 } from '../../platform/hash';
import { answersFor } from '../answers-for';
import { lockTokensOf, selectTokens, toAuditSubject, toToken } from './select';

/** Lets people and secret scanners recognise a token. */
const PREFIX = 'nixie_';
const HINT_LENGTH = PREFIX.length + 4;
const IN_THE_PAST = 'Must be in the future';

async function requireServiceAdmin(
  tx: Transaction,
  user: UserActor,
  slug: string | null,
): Promise<void> {
  if (slug === null) return requireAbility(user, 'configure', null);
  requireAbilityAnywhere(user, 'configure');
  const [destination] = await tx
    .select({ team: destinations.team, mergedInto: destinations.mergedInto })
    .from(destinations)
    .where(eq(destinations.slug, slug));
  if (!destination) throw invalidField('destination', `There is no destination ${slug}`);
  requireAbility(user, 'configure', destination.team);
  // It would report and confirm there.
  if (destination.mergedInto !== null) await requireServiceAdmin(tx, user, destination.mergedInto);
}

async function requireDestinations(
  tx: Transaction,
  user: UserActor,
  slugs: string[],
): Promise<void> {
  const { slug, team, ownerRules } = destinations;
  const found = await tx
    .select({ slug, team, ownerRules })
    .from(destinations)
    .where(inArray(slug, slugs));
  for (const named of slugs) {
    const destination = found.find((row) => row.slug === named);
    if (!destination || !(await answersFor(tx, user, destination)))
      throw invalidField('destinations', `There is no destination ${named}`);
  }
}

/** A token that was made with another ends when that one does, at the latest. */
async function limitExpiry(
  tx: Transaction,
  parentId: string | undefined,
  asked: Date | null,
): Promise<Date | null> {
  if (parentId === undefined) return asked;
  const [parent] = await selectTokens(tx, eq(tokens.id, parentId), 1);
  if (!parent || parent.revokedAt || parent.expired) {
    throw new Problem('unauthenticated', 'The token in use has just ended.');
  }
  if (asked && parent.expiresAt && asked > parent.expiresAt) {
    const end = parent.expiresAt.toISOString();
    throw invalidField('expiresAt', `Must not be after ${end}, when the token in use expires`);
  }
  return asked ?? parent.expiresAt;
}

export async function createToken(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<CreatedToken> {
  const user = requireUser(actor);
  const {
    name,
    scopes,
    destination = null,
    access,
    destinations: slugs,
    expiresAt = null,
  } = parseInput(createTokenSchema, input);
  // PostgreSQL cannot store the earliest dates that can be written.
  if (expiresAt && expiresAt.getTime() < 0) throw invalidField('expiresAt', IN_THE_PAST);
  const token = PREFIX + randomBytes(32).toString('base64url');
  const hash = sha256(token);

  return ctx.db.transaction(async (tx) => {
    if (scopes) await requireServiceAdmin(tx, user, destination);
    if (slugs) await requireDestinations(tx, user, slugs);
    await lockTokensOf(tx, user.id);
    await tx.insert(tokens).values({
      name,
      sha256: hash,
      hint: token.slice(0, HINT_LENGTH),
      userId: user.id,
      scopes: scopes && [...new Set(scopes)],
      destination,
      access: access ?? 'full',
      destinations: slugs && [...new Set(slugs)].sort(),
      parentId: user.token?.id,
      expiresAt: await limitExpiry(tx, user.token?.id, expiresAt),
    });
    const [row] = await selectTokens(tx, eq(tokens.sha256, hash), 1);
    if (!row || row.expired) throw invalidField('expiresAt', IN_THE_PAST);
    await recordAudit(tx, actor, { action: 'token.created', ...toAuditSubject(row) });
    return { token, ...toToken(row) };
  });
}
