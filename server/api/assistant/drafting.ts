import { z } from 'zod';
import { BATCH_ACTIONS } from '@/domain/batches/batch';
import type { BatchDetail } from '@/domain/batches/replies';
import { WARNING_TEXT } from '@/domain/batches/warning-text';
import { invalidField } from '@/domain/common/problem';
import { draftBatch } from '@/server/services/batches/commands/draft';
import { draftCorrection } from '@/server/services/batches/commands/draft-correction';
import { listSamples } from '@/server/services/batches/corrections/samples';
import type { Context } from '@/server/services/platform/context';
import { QUERY_HELP } from './reading';
import { tool, type Finding } from './tool';

const SAMPLES = 3;
/** Clients give up on a call after a minute. A larger batch goes on being prepared without it. */
const PATIENCE = { waitMs: 30_000 };

const selectionShape = {
  q: z.string().optional().describe(`Selects the items, all at one destination. ${QUERY_HELP}`),
  ids: z.array(z.string()).max(1000).optional().describe('Dead letters by id, in place of q.'),
  reason: z.string().describe('Why, for the person who submits it and for its approver.'),
};

function toFinding(ctx: Context, batch: BatchDetail, more: object = {}): Finding {
  const { id, action, status, destination, to, total, counts, leftOut, skips, impact } = batch;
  const link = `${ctx.url}/batches/${id}`;
  const say = `Nothing has been sent or changed. Give this link to the person whose token you use, who can review and submit the draft there within an hour: ${link}`;
  if (status === 'preparing')
    return {
      data: { id, status, progress: batch.progress },
      say: `It is large, and its preview is not ready yet. ${say}`,
    };
  const data = {
    ...{ id, action, status, destination, to, total, skipped: counts.skipped },
    ...{ leftOut, skips, impact, eventTypes: batch.eventTypes },
    warnings: batch.warnings.map(({ kind, count }) => ({ count, warning: WARNING_TEXT[kind] })),
    approvalsRequired: batch.approval.required,
    ...(action === 'replay' && {
      pace: batch.pace,
      estimatedDurationMs: batch.estimatedDurationMs,
    }),
    ...more,
  };
  return { data, say };
}

function parsePatch(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw invalidField('patch', 'Must be the JSON text of an array of steps');
  }
}

export const DRAFTING_TOOLS = [
  tool({
    name: 'dry_run_correction',
    title: 'Dry-run a correction',
    description:
      'Tries steps on the body of every selected item, and changes none. Gives counts, how the results stand against the contract, masked samples, and a link at which a person can apply them.',
    input: z.strictObject({
      ...selectionShape,
      // As text, so that a number keeps its digits.
      patch: z
        .string()
        .describe(
          'A JSON Patch (RFC 6902) as JSON text, such as [{"op":"add","path":"/currency","value":"EUR"}]. Never write a mask such as [hidden] as a value.',
        ),
    }),
    async run(ctx, actor, { patch, ...selection }) {
      const input = { ...selection, action: 'correct', patch: parsePatch(patch) };
      const request = Buffer.from(`{"patch":${patch}}`);
      const batch = await draftCorrection(ctx, actor, input, request, PATIENCE);
      const { items } = await listSamples(ctx, actor, batch.id);
      return toFinding(ctx, batch, {
        dryRun: batch.correction?.dryRun,
        samples: items.slice(0, SAMPLES),
      });
    },
  }),
  tool({
    name: 'draft_batch',
    title: 'Draft a batch',
    description:
      'Previews replaying, discarding, restoring, resolving or moving the selected items, or giving them back to their broker, and does none of it. Gives the exact count, warnings, the approvals needed, and a link at which a person submits it.',
    input: z.strictObject({
      action: z.enum(BATCH_ACTIONS).exclude(['correct']),
      ...selectionShape,
      ratePerSecond: z.number().optional().describe('A replay’s top rate.'),
      to: z.string().optional().describe('The destination that a move takes the items to.'),
    }),
    async run(ctx, actor, { ratePerSecond, ...selection }) {
      const pace = ratePerSecond === undefined ? undefined : { ratePerSecond };
      return toFinding(ctx, await draftBatch(ctx, actor, { ...selection, pace }, PATIENCE));
    },
  }),
];
