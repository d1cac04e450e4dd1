import { z } from 'zod';
import type { UserActor } from '@/domain/access/abilities';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { describeNextStep } from '@/domain/causes/next-step';
import { UNFINISHED, UNSEARCHED_TEXT } from '@/domain/events/dead-letter';
import { QUALIFIERS } from '@/domain/queries/qualifiers';
import type { DeadLetterDetail, TimelineEntry } from '@/domain/triage/replies';
import { getDeadLetter } from '@/server/services/insight/dead-letters/get';
import { listDeadLetters } from '@/server/services/insight/dead-letters/list';
import { readBody } from '@/server/services/insight/dead-letters/read-body';
import { getGroup } from '@/server/services/insight/groups/get';
import { listGroups } from '@/server/services/insight/groups/list';
import { sampleGroup } from '@/server/services/insight/groups/sample';
import { summariseDeadLetters } from '@/server/services/lifecycle/search/summarise';
import type { Context } from '@/server/services/platform/context';
import { MAX_TEXT_CHARACTERS } from './outside-data';
import { tool } from './tool';

const LATEST = 10;

export const QUERY_HELP = `Words, body fields such as body.currency:EUR, and the qualifiers ${QUALIFIERS.map((name) => `${name}:`).join(' ')}. Commas mean "any of", and a leading - negates. For example: group:7 state:open after:2h`;

const listShape = {
  q: z.string().default(UNFINISHED).describe(QUERY_HELP),
  limit: z.int().min(1).max(25).default(10),
  cursor: z.string().optional().describe('From the reply before, for its next page.'),
};

function sayMore(cursor: string | null): string {
  return cursor ? `There are more, with the cursor ${cursor}` : 'There are no more.';
}

function shorten(entry: TimelineEntry): object {
  if (entry.kind !== 'decision') return entry;
  const { actor, reason, batchId } = entry.record;
  const what = `${actor.name} ${describeAuditRecord(entry.record)}`;
  return { kind: entry.kind, at: entry.at, what, reason, batchId };
}

async function readStart(
  ctx: Context,
  actor: UserActor,
  item: DeadLetterDetail,
): Promise<object | null> {
  if (item.payload.access === 'denied' || item.bodyGone) return null;
  const input = { decoded: 'true', revision: item.revision, maxBytes: MAX_TEXT_CHARACTERS };
  const { bytes, sizeBytes, masked, packing } = await readBody(ctx, actor, item.id, input);
  const text = new TextDecoder().decode(bytes);
  return { text, sizeBytes, isWhole: bytes.length === sizeBytes, masked, packing };
}

export const READING_TOOLS = [
  tool({
    name: 'list_groups',
    title: 'List groups',
    description:
      'Lists what is failing, grouped by cause and destination, the most open items first. Start here.',
    input: z.strictObject(listShape),
    async run(ctx, actor, input) {
      const { items, nextCursor } = await listGroups(ctx, actor, input);
      const groups = items.map(({ trend, part, owner, ...group }) => ({
        ...group,
        nextStep: describeNextStep(group),
      }));
      return { data: { groups }, say: sayMore(nextCursor) };
    },
  }),
  tool({
    name: 'search_dead_letters',
    title: 'Search dead letters',
    description:
      'Counts the dead letters that match a query, and lists the latest without their bodies. Hidden values cannot be searched.',
    input: z.strictObject(listShape),
    async run(ctx, actor, input) {
      const { items, nextCursor, unsearched } = await listDeadLetters(ctx, actor, input);
      const summary = await summariseDeadLetters(ctx, actor, { q: input.q });
      const notes = unsearched.map((reason) => UNSEARCHED_TEXT[reason]);
      return { data: { ...summary, items }, say: [...notes, sayMore(nextCursor)].join(' ') };
    },
  }),
  tool({
    name: 'read_dead_letter',
    title: 'Read a dead letter',
    description:
      'Reads one dead letter: its error, headers, contract violations, latest history and the start of its body. Hidden values are masked.',
    input: z.strictObject({ id: z.string().describe('The dead letter’s id, not its event’s.') }),
    async run(ctx, actor, { id }) {
      const item = await getDeadLetter(ctx, actor, id);
      const { can, revisions, exceptions, timeline, timelineCut, payload, ...facts } = item;
      return {
        data: {
          ...facts,
          payload: payload.access,
          body: await readStart(ctx, actor, item),
          latestHistory: timeline.slice(-LATEST).map(shorten),
        },
        say: `Its page is ${ctx.url}/dead-letters/${item.id}`,
      };
    },
  }),
  tool({
    name: 'explain_group',
    title: 'Find what a group has in common',
    description:
      'Gives a group’s latest error, its spread by event type and status, what varies among its errors, people’s notes, and the fields that its items share and other failures at the destination do not.',
    input: z.strictObject({ id: z.string().describe('The group’s id.') }),
    async run(ctx, actor, { id }) {
      const { can, trend, part, notes, notesCut, ...group } = await getGroup(ctx, actor, id);
      const sample = await sampleGroup(ctx, actor, id);
      return {
        data: { ...group, latestNotes: notes.slice(-LATEST), sample },
        say: `Its page is ${ctx.url}/groups/${group.id}`,
      };
    },
  }),
];
