import { nullable, object, union, z } from 'zod';
import { keyOf, number, string } from '../common/reply-parts';
import { DROP_REASON_TEXT } from './header';
import { headerValueSchema } from './header-value';

export const header = z.tuple([string, headerValueSchema]);

export const dropReason = keyOf(DROP_REASON_TEXT).meta({ id: 'DropReason' });

/** A step whose result comes from the value that is there. In an array, `*` is every entry. */
const computingStep = union([
  object({ op: z.literal('convert'), path: string, to: z.enum(['number', 'string']) }),
  // `by` is a number as it was written.
  object({ op: z.literal('scale'), path: string, by: string, decimals: nullable(number) }),
  object({ op: z.literal('substitute'), path: string, find: string, replacement: string }),
]);
export type ComputingStep = z.infer<typeof computingStep>;

export const patchOperation = union([
  object({ op: z.enum(['add', 'replace', 'test']), path: string, valueText: string }),
  object({ op: z.literal('remove'), path: string }),
  object({ op: z.enum(['move', 'copy']), from: string, path: string }),
  ...computingStep.options,
]).meta({
  id: 'PatchOperation',
  description:
    'An RFC 6902 operation, or a computing step. In an array, `*` is every entry. A value is JSON source text, so that numbers stay as written.',
});
export type PatchOperation = z.infer<typeof patchOperation>;
