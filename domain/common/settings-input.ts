import { z } from 'zod';
import { parseInput } from './input';
import { mistakesIn } from './mistakes';
import { invalidFields, Problem } from './problem';

/**
 * As `parseInput`, for settings that have further rules. If the schema refuses some fields,
 * `checkRest` tries those rules on the others, and the one refusal names what both found.
 */
export async function parseSettings<Schema extends z.ZodObject>(
  schema: Schema,
  input: unknown,
  checkRest: (sound: Partial<z.output<Schema>>, refused: string[]) => unknown,
): Promise<z.output<Schema>> {
  try {
    return parseInput(schema, input);
  } catch (error) {
    const errors = mistakesIn(error);
    const topOf = ({ field }: { field: string }): string => field.replace(/[.[].*/s, '');
    const refused = errors.map(topOf);
    const sound = Object.entries(schema.shape).flatMap(([name, part]) => {
      const { data } = z.safeParse(part, (input as Record<string, unknown> | null)?.[name]);
      return data === undefined ? [] : [[name, data]];
    });
    try {
      await checkRest(Object.fromEntries(sound), refused);
    } catch (further) {
      if (!(further instanceof Problem)) throw further;
      const more = further.extras.errors?.filter((one) => !refused.includes(topOf(one)));
      throw invalidFields([...errors, ...(more ?? [])]);
    }
    throw error;
  }
}
