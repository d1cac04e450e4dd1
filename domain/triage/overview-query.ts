import { z } from 'zod';
import { slugSchema } from '../common/input';
import { DEFAULT_SPAN, SPAN_NAMES } from './overview';

export const overviewSchema = z.strictObject({
  span: z.enum(SPAN_NAMES).default(DEFAULT_SPAN),
  destination: slugSchema.optional(),
});
