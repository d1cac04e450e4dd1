import { z } from 'zod';
import { pageShape, reasonSchema, requiredText, slugSchema, text } from '../common/input';
import { SENSITIVITIES } from '../destinations/delivery-policy';
import { mappingChangeSchema } from '../frameworks/mapping-fields';
import { pointerPatternSchema } from '../masking/pointer-pattern';
import { MAX_QUEUES } from './queue-choice';
import { COLLECTOR_KINDS } from './registry';
import type { CollectorHealth, Unseen } from './replies';

/** A collector that is not paused and has had no contact for this long is silent. */
export const SILENT_AFTER_MS = 60_000;
const MAX_PATHS = 200;

const pathsSchema = z.array(pointerPatternSchema).max(MAX_PATHS, `Give at most ${MAX_PATHS} paths`);

/** An option is text, and JSON and YAML have their own way to write `false` or a number. */
const optionSchema = z.union(
  [text(10_000), z.boolean().transform(String), z.int().transform(String)],
  'Must be text, a whole number, true or false',
);
const queuesSchema = z
  .array(requiredText(500))
  .max(MAX_QUEUES, `Give at most ${MAX_QUEUES} queues`)
  .transform((names) => [...new Set(names)].sort());

const patternSchema = requiredText(500).refine(
  (pattern) => pattern.includes('*'),
  'Put * where any text may stand, as in *.dlq',
);

const settingsSchema = z
  .strictObject({
    slug: slugSchema,
    kind: z.enum(COLLECTOR_KINDS, `Must be one of: ${COLLECTOR_KINDS.join(', ')}`),
    url: requiredText(2000),
    queue: text(500).trim(),
    /** In place of `queue`, which is always one name as it is written. */
    queues: queuesSchema,
    pattern: patternSchema.nullable(),
    exceptQueues: queuesSchema,
    team: slugSchema,
    name: requiredText(200),
    /** Both are merged by name, and null removes one. Each kind has its own names. */
    options: z.record(text(100), optionSchema.nullable()),
    credentials: z.record(text(100), text(8192).min(1, 'Must not be empty').nullable()),
    mapping: mappingChangeSchema,
    sensitivity: z.enum(SENSITIVITIES),
    maskPaths: pathsSchema,
    visiblePaths: pathsSchema,
  })
  .partial();

export const createCollectorSchema = settingsSchema
  .required({ slug: true, kind: true, url: true })
  .extend({ team: slugSchema.default('default'), paused: z.boolean().optional() });

export const updateCollectorSchema = settingsSchema.extend({
  /** Lets the stored credentials follow `url` to another host. */
  keepSecrets: z.boolean().optional(),
  reason: reasonSchema.optional(),
});
export type CollectorChange = z.output<typeof updateCollectorSchema>;

/** Settings to try before any collector has them. */
export const tryCollectorSchema = settingsSchema
  .required({ kind: true, url: true })
  .extend({ team: slugSchema.default('default') });

export const previewMappingSchema = settingsSchema.pick({ mapping: true });

export const listCollectorsSchema = z.strictObject({ ...pageShape, team: text(100).optional() });

interface Contact {
  pausedAt: Date | null;
  lastContactAt: Date | null;
  lastError: string | null;
  unseen: Unseen | null;
  /** When it was made, resumed or given new settings. */
  startedAt: Date;
}

export function judgeHealth(contact: Contact, now: Date): CollectorHealth {
  if (contact.pausedAt !== null) return 'paused';
  const startedMs = contact.startedAt.getTime();
  const contactMs = contact.lastContactAt?.getTime() ?? 0;
  if (now.getTime() - Math.max(startedMs, contactMs) > SILENT_AFTER_MS) return 'silent';
  if (contact.lastError !== null) return 'failing';
  if (contactMs < startedMs) return 'starting';
  return contact.unseen ? 'incomplete' : 'healthy';
}
