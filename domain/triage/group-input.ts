import { z } from 'zod';
import { CATEGORIES } from '../causes/category';
import { pageShape, requiredText, text, toStorable } from '../common/input';
import { querySchema } from '../events/dead-letter-input';
import { removeCredentials } from '../masking/text';
import { GROUP_SPLITS } from './group';

/** These become links that colleagues click, so no other scheme may get in. */
const linkSchema = text(2000)
  .trim()
  .refine((link) => /^https?:\/\/\S+$/i.test(link) && URL.canParse(link), {
    message: 'Use a link that starts with http:// or https://',
    abort: true,
  })
  .refine((link) => {
    const { username, password } = new URL(link);
    return username === '' && password === '';
  }, 'Leave the user name and password out of the link');

/** Null clears a field. */
export const changeGroupSchema = z
  .strictObject({
    /** A person's email, or `me`. */
    assignee: requiredText(320).toLowerCase().nullable(),
    runbookUrl: linkSchema.nullable(),
    ticketUrl: linkSchema.nullable(),
    snoozedUntil: z.iso.datetime({ offset: true }).nullable(),
    /** For its items and its later failures. Null goes back to the one that Nixie read. */
    category: z.enum(CATEGORIES).nullable(),
  })
  .partial();
export type GroupChange = z.input<typeof changeGroupSchema>;

export const mergeGroupsSchema = z.strictObject({ groupId: requiredText(20) });

export const splitGroupSchema = z.strictObject({
  field: requiredText(400)
    .regex(
      /^(type$|(body|header)\..)/,
      'Use type, or a name such as body.ship.country or header.x-tenant',
    )
    .transform((name) => (name.startsWith('header.') ? name.toLowerCase() : name)),
  /** Splits off only the items with this value, or with null those that lack the field. */
  value: text(1000).nullish(),
});
export type SplitGroupInput = z.input<typeof splitGroupSchema>;

const MAX_LABEL_LENGTH = 120;

export function describePart(field: string, value: string | null): string {
  return toStorable(
    value === null ? `no ${field}` : `${field} = ${value || '""'}`,
    MAX_LABEL_LENGTH,
  );
}

export const listAssigneesSchema = z.strictObject(pageShape);
/** People paste errors into notes. */
export const noteSchema = z.strictObject({ text: requiredText(2000).transform(removeCredentials) });

export const summariseGroupsSchema = z.strictObject({ q: querySchema.default('') });

export const listGroupsSchema = z.strictObject({
  ...pageShape,
  q: querySchema.default(''),
  /** Lists a group once for each event type or owner among its items. */
  splitBy: z.enum(GROUP_SPLITS).optional(),
});
