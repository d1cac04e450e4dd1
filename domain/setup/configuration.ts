import { z } from 'zod';
import { createTeamSchema } from '../access/team';
import { updateCollectorSchema } from '../brokers/collector';
import { reasonSchema, slugSchema, text } from '../common/input';
import { updateRuleSchema } from '../rules/rule';
import { updateAlertChannelSchema } from './alert-channel';
import { updateDestinationSchema } from './destination-input';
import { createEndpointSchema } from './endpoint';
import { updateTraceLinkSchema } from './trace-link';

/** In the order in which their changes are shown. */
export const SECTIONS = [
  'teams',
  'destinations',
  'endpoints',
  'collectors',
  'rules',
  'alertChannels',
  'traceLinks',
] as const;
export type Section = (typeof SECTIONS)[number];

/** With an underscore for the space, each is also the start of its audit actions. */
export const SECTION_NOUNS: Record<Section, string> = {
  teams: 'team',
  destinations: 'destination',
  endpoints: 'endpoint',
  collectors: 'collector',
  rules: 'rule',
  alertChannels: 'alert channel',
  traceLinks: 'trace link',
};

export const MAX_CONFIGURATION_BYTES = 4 * 1024 * 1024;
const MAX_ENTRIES = 1000;

function listOf<Entry extends z.ZodType<{ slug: string }>>(
  entry: Entry,
): z.ZodOptional<z.ZodNullable<z.ZodArray<Entry>>> {
  return z
    .array(entry)
    .max(MAX_ENTRIES, `Give at most ${MAX_ENTRIES}`)
    .superRefine((entries, check) => {
      const slugs = entries.map(({ slug }) => slug);
      const index = slugs.findIndex((slug, at) => slugs.indexOf(slug) !== at);
      if (index >= 0)
        check.addIssue({ code: 'custom', path: [index, 'slug'], message: 'Given twice' });
    })
    .nullish();
}

const retirable = { slug: slugSchema, archived: z.boolean().optional() };

/** Lists and maps that an entry may set to null, which empties them. */
export const CLEARABLE = {
  destinations: [
    'maskPaths',
    'visiblePaths',
    'ownerRules',
    'sensitivityRules',
    'statusMap',
    'headers',
    'retry',
  ],
  collectors: [
    'maskPaths',
    'visiblePaths',
    'queues',
    'exceptQueues',
    'options',
    'credentials',
    'mapping',
  ],
} as const;

function allowNull<Name extends string>(
  { shape }: { shape: Record<NoInfer<Name>, z.ZodType> },
  names: readonly Name[],
): Record<Name, z.ZodType> {
  const fields = names.map((name) => [name, shape[name].nullish()]);
  return Object.fromEntries(fields) as Record<Name, z.ZodType>;
}

/** An entry is what `POST` takes; one that exists already needs only its slug and what to set. */
export const applyConfigurationSchema = z.strictObject({
  teams: listOf(createTeamSchema),
  destinations: listOf(
    updateDestinationSchema
      .omit({ reason: true })
      .extend({ ...allowNull(updateDestinationSchema, CLEARABLE.destinations), ...retirable }),
  ),
  endpoints: listOf(createEndpointSchema.partial().extend(retirable)),
  collectors: listOf(
    updateCollectorSchema.omit({ reason: true }).extend({
      ...allowNull(updateCollectorSchema, CLEARABLE.collectors),
      slug: slugSchema,
      paused: z.boolean().optional(),
    }),
  ),
  rules: listOf(updateRuleSchema.extend({ slug: slugSchema })),
  alertChannels: listOf(updateAlertChannelSchema.extend({ slug: slugSchema })),
  traceLinks: listOf(updateTraceLinkSchema.extend({ slug: slugSchema })),
  dryRun: z.boolean().default(false),
  /** In a dry run, also looks at the messages of each collector that would be added or changed. */
  sample: z.boolean().default(false),
  /** From a dry run. If the difference is no longer that one, nothing is changed. */
  planHash: text(100).optional(),
  reason: reasonSchema.optional(),
});
