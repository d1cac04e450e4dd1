import type { z } from 'zod';
import type { UserActor } from '@/domain/access/abilities';
import type { Context } from '@/server/services/platform/context';

export interface Finding {
  /** Reaches the assistant marked as data from outside. */
  data: unknown;
  /** Reaches it as Nixie's own words, so it holds only ids, numbers, cursors and links. */
  say: string;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  input: Input;
  run(ctx: Context, actor: UserActor, input: z.output<Input>): Promise<Finding>;
}

export function tool<Input extends z.ZodObject>(declared: Tool<Input>): Tool {
  return declared;
}
