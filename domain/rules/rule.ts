import { z } from 'zod';
import { DEFAULT_PACE } from '../batches/batch';
import { paceSchema } from '../batches/requests';
import {
  idSchema,
  milliseconds,
  pageShape,
  reasonSchema,
  requiredText,
  slugSchema,
  text,
  whole,
} from '../common/input';
import { APPROVAL_DAYS, DAY_MS } from './timing';

export const RULE_ACTIONS = ['replay', 'discard'] as const;
export type RuleAction = (typeof RULE_ACTIONS)[number];

export const RULE_STATUSES = ['active', 'awaiting_approval', 'off'] as const;
export type RuleStatus = (typeof RULE_STATUSES)[number];

/** A rule has a delay of its own, and must not hold items for a day while it waits for a receiver. */
export const rulePaceSchema = paceSchema.omit({ startAt: true, waitForRecovery: true });
export type RulePace = z.infer<typeof rulePaceSchema>;

const { ratePerSecond, canary, ramp, pauseAboveFailureRate } = DEFAULT_PACE;

export const RULE_DEFAULTS = {
  afterMs: 5 * 60_000,
  maxPerItem: 3,
  maxPerDay: 1000,
  pace: { ratePerSecond, canary, ramp, pauseAboveFailureRate },
};

/** These follow `/rules/` in a route or a page. */
const RESERVED_SLUGS = ['new', 'preview', 'start', 'stop'];

export const createRuleSchema = z.strictObject({
  slug: slugSchema.refine(
    (slug) => !RESERVED_SLUGS.includes(slug),
    `Choose another name: ${RESERVED_SLUGS.join(', ')} are reserved`,
  ),
  destination: slugSchema,
  owner: slugSchema
    .optional()
    .describe('The team whose items it takes; the destination’s unless given.'),
  q: requiredText(2000).describe('What it takes, such as `status:429` or `group:12`.'),
  action: z.enum(RULE_ACTIONS),
  reason: reasonSchema.describe('The reason of each of its batches.'),
  afterMs: milliseconds(0, DAY_MS, 'a day')
    .optional()
    .describe(
      'The wait before an item’s first try, which doubles with each. 5 minutes unless given.',
    ),
  maxPerItem: whole(1, 10)
    .optional()
    .describe('Tries of one item, by all rules together. 3 unless given.'),
  maxPerDay: whole(1, 100_000).optional().describe('Tries in any 24 hours. 1,000 unless given.'),
  pace: rulePaceSchema.partial().optional(),
  /** Read apart, from the request's own text. */
  patch: z
    .array(z.unknown())
    .min(1, 'Give at least one step')
    .nullish()
    .describe('The steps of a correction to apply before the replay.'),
  patchFrom: idSchema
    .optional()
    .describe('A correct batch, such as a group’s saved one, whose steps are copied.'),
  enabled: z.boolean().optional(),
});

export const updateRuleSchema = createRuleSchema.partial();
export type RuleChange = z.output<typeof updateRuleSchema>;

/** With the slug of a rule that exists, what is left out is taken from that rule. */
export const lookBackSchema = updateRuleSchema;

export const approveRuleSchema = z.strictObject({
  termsHash: text(100),
  days: whole(1, APPROVAL_DAYS.most)
    .default(APPROVAL_DAYS.usual)
    .describe('How long the approval lasts.'),
  reason: reasonSchema.optional(),
});

export const listRulesSchema = z.strictObject({ ...pageShape, destination: slugSchema.optional() });
