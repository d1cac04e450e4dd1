import { z } from 'zod';
import { pageShape, requiredText, slugSchema } from '../common/input';
import { querySchema } from '../events/dead-letter-input';

/** For each person's own, and for each team's. */
export const MAX_SAVED_VIEWS = 100;

export const saveViewSchema = z.strictObject({
  name: requiredText(80),
  q: querySchema.trim().min(1, 'Must not be empty'),
  /** Shares it with everyone who has a role in this team. */
  team: slugSchema.nullable().default(null),
});

export const listViewsSchema = z.strictObject(pageShape);
