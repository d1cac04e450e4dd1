import { array, nullable, object, optional, z } from 'zod';
import { can, person } from '../access/replies';
import { boolean, count, id, instant, number, string } from '../common/reply-parts';
import { overwrite } from '../corrections/replies';
import { violation } from '../destinations/replies';
import { patchOperation } from '../payloads/replies';

const undoing = object({ batchId: nullable(id), count }).meta({
  id: 'Undoing',
  description:
    'Items whose correction was taken back: by a batch, or one at a time where that is null.',
});
export type Undoing = z.infer<typeof undoing>;

const dryRun = object({
  changed: number,
  notMatching: number,
  failed: number,
  contract: object({
    meeting: number,
    breaking: number,
    visibleOnly: z
      .literal(true)
      .optional()
      .describe('Set when some had hidden values, and only the others were checked.'),
    violations: violation
      .extend({ count })
      .array()
      .describe('The commonest of what is still wrong.'),
  })
    .nullable()
    .describe('Of the changed items; null when no contract applies to any of them.'),
  reasons: object({ outcome: z.enum(['skipped', 'failed']), detail: string, count })
    .array()
    .describe('The commonest reasons for leaving an item alone.'),
  overwrites: optional(array(overwrite)).describe(
    'Steps that put one constant in place of differing values. Older dry runs lack it.',
  ),
  groupId: nullable(id).describe('The group that most of the changed items are in.'),
}).meta({
  id: 'DryRun',
  description:
    "What the steps did to every item of the frozen set. The first three add up to the batch's total.",
});
export type DryRun = z.infer<typeof dryRun>;

export const batchCorrection = object({
  steps: array(patchOperation).describe('With hidden values masked; empty in an undo.'),
  pruned: boolean.describe("The steps went with the last of its items' bodies."),
  undoes: nullable(id).describe('The batch whose revisions this one takes back.'),
  undoneBy: array(undoing).describe(
    "What has taken this one's revisions back, oldest batch first.",
  ),
  dryRun: nullable(dryRun).describe('Null until it has been through the whole set.'),
}).meta({ id: 'BatchCorrection' });
export type BatchCorrection = z.infer<typeof batchCorrection>;

export const correctionSample = object({
  deadLetterId: id,
  eventId: string,
  eventType: nullable(string),
  before: string,
  after: string,
  masked: boolean,
}).meta({ id: 'CorrectionSample', description: 'One changed item, masked.' });
export type CorrectionSample = z.infer<typeof correctionSample>;

const savedCorrection = object({
  batchId: id.describe('Give it as `patchFrom`.'),
  steps: array(patchOperation),
  undoneBy: array(undoing).describe("What has taken that batch's revisions back."),
  reason: string,
  savedBy: person,
  savedAt: instant,
  stragglers: object({ count, capped: boolean, q: string }).describe(
    "The group's open items that these steps have not corrected, less those in `unfit`.",
  ),
  unfit: object({ count, capped: boolean }).describe(
    "The group's open items that these steps were tried on and could not correct.",
  ),
  can: can(['apply', 'remove']),
}).meta({ id: 'SavedCorrection' });
export type SavedCorrection = z.infer<typeof savedCorrection>;

export const savedReply = object({ correction: nullable(savedCorrection) }).meta({
  id: 'SavedReply',
});
export type SavedReply = z.infer<typeof savedReply>;
