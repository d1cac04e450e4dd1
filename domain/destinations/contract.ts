import { z } from 'zod';
import { isStorable } from '../common/input';
import type { Contracts, JsonSchema, Violation } from './replies';

/** All of one destination's schemas together, written without spaces. */
export const MAX_CONTRACT_BYTES = 256 * 1024;
export const MAX_CONTRACT_TYPES = 200;
const MAX_SCHEMA_DEPTH = 100;

export function isNestedWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => isNestedWithin(inner, levels - 1));
}

function isSchemaShaped(value: unknown): boolean {
  if (typeof value === 'boolean') return true;
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const jsonSchemaSchema = z
  .custom<JsonSchema>(isSchemaShaped, 'Must be a JSON Schema: an object, true or false')
  .refine(
    (schema) => isNestedWithin(schema, MAX_SCHEMA_DEPTH),
    `Must be nested at most ${MAX_SCHEMA_DEPTH} deep`,
  );

/** Part of a destination's settings. Null removes; `schemas` changes only the types that it names. */
export const contractShape = {
  schema: jsonSchemaSchema.nullable(),
  schemas: z
    .record(z.string().min(1).max(500).refine(isStorable), jsonSchemaSchema.nullable(), {
      error: ({ code }) =>
        code === 'invalid_key' ? 'An event type has from 1 to 500 characters' : undefined,
    })
    .nullable(),
};

export function schemaFor({ schema, schemas }: Contracts, type: string | null): JsonSchema | null {
  return type !== null && Object.hasOwn(schemas, type) ? (schemas[type] ?? null) : schema;
}

export function sayViolation({ path, message }: Violation): string {
  return `${path || 'The body'} ${message}`;
}
