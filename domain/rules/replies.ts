import { array, nullable, object, z } from 'zod';
import { can, person } from '../access/replies';
import { boolean, count, id, instant, number, page, string } from '../common/reply-parts';
import { patchOperation } from '../payloads/replies';
import { RULE_ACTIONS, RULE_STATUSES, rulePaceSchema } from './rule';

export const rule = object({
  slug: string,
  destination: string,
  owner: string,
  q: string,
  action: z.enum(RULE_ACTIONS),
  reason: string,
  afterMs: number,
  maxPerItem: number,
  maxPerDay: number,
  pace: rulePaceSchema,
  steps: array(patchOperation).nullable().describe('Its correction, with hidden values masked.'),
  author: person.describe('Who last changed it. Its batches are requested with their role.'),
  enabled: boolean,
  status: z.enum(RULE_STATUSES),
  statusReason: nullable(string).describe('Why it is off, or why its approval ended.'),
  waitsBecause: nullable(string).describe('Why it does nothing for now, though it is active.'),
  asks: boolean.describe('At a financial destination, an owner must approve each of its batches.'),
  termsHash: string.describe(
    'Stands for its terms, and the settings of its destination that an approval binds.',
  ),
  approval: object({
    required: boolean,
    given: object({ by: person, at: instant, expiresAt: instant }).nullable(),
    blocked: nullable(string).describe(
      'Set while nobody could approve it: why, and how to mend that.',
    ),
  }),
  takenToday: count.describe('Its tries in the last 24 hours.'),
  next: object({ count, at: instant })
    .nullable()
    .describe('The open items that it will take, and when the first is due.'),
  batchId: nullable(id).describe('Its unfinished batch.'),
  createdAt: instant,
  can: can(['change', 'approve', 'reject']),
}).meta({ id: 'Rule' });
export type Rule = z.infer<typeof rule>;

export const ruleSwitch = object({
  stopped: object({ by: person, at: instant, reason: nullable(string) })
    .nullable()
    .describe('Set while all rules are stopped.'),
  can: can(['switch']),
}).meta({ id: 'RuleSwitch' });
export type RuleSwitch = z.infer<typeof ruleSwitch>;

export const ruleList = page(rule).extend(ruleSwitch.shape).meta({ id: 'RuleList' });
export type RuleList = z.infer<typeof ruleList>;

export const lookBack = object({
  matched: count,
  capped: boolean.describe('More match, and only the latest 10,000 were looked at.'),
  taken: count.describe('Those that it would have replayed or discarded.'),
  since: object({ resolved: count, discarded: count }).describe(
    'What has in fact become of those.',
  ),
  openNow: count.describe(
    'The open items that it would take once it is active, but for its bound.',
  ),
  allowance: count.describe(
    'What is left of its day’s bound. If `openNow` is as many, it turns itself off at once.',
  ),
  left: object({ reason: string, count }).array(),
  untried: count.describe(
    'The matches that its correction was not tried on, and is assumed to fit.',
  ),
  days: object({ from: instant, matched: count, taken: count }).array(),
  turnsOffAt: nullable(instant).describe(
    'When it would have reached its day’s bound, or else now if the open items reach it.',
  ),
  needsApproval: boolean,
  asks: boolean,
}).meta({ id: 'LookBack', description: 'What a rule would have done in the last 7 days.' });
export type LookBack = z.infer<typeof lookBack>;

export const rulePromise = object({
  slug: string,
  action: z.enum(RULE_ACTIONS),
  asks: boolean.describe('It will only ask for approval.'),
  count,
  at: instant.describe('When the first of them is due.'),
}).meta({ id: 'RulePromise', description: 'Open items that a rule will take.' });
export type RulePromise = z.infer<typeof rulePromise>;
