import type { Schema } from '@/domain/common/openapi';

export type Named = Record<string, Schema>;

export function nameOf(schema: Schema): string | undefined {
  return schema.$ref?.split('/').at(-1);
}

export function resolve(schema: Schema, named: Named): Schema {
  const name = nameOf(schema);
  return name ? (named[name] ?? {}) : schema;
}

function choicesOf(schema: Schema): Schema[] | undefined {
  return schema.anyOf ?? schema.oneOf;
}

function itemOf({ items }: Schema): Schema | undefined {
  return typeof items === 'object' ? items : undefined;
}

function valueOf({ additionalProperties }: Schema): Schema | undefined {
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

/** A type in a few words, much as TypeScript would write it. */
export function describeType(schema: Schema, named: Named): string {
  const describe = (part: Schema): string => describeType(part, named);
  const values = resolve(schema, named).enum ?? ('const' in schema ? [schema.const] : undefined);
  const [name, choices] = [nameOf(schema), choicesOf(schema)];
  const [item, value] = [itemOf(schema), valueOf(schema)];
  if (values) return values.map((one) => JSON.stringify(one)).join(' | ');
  if (name) return name;
  if (choices) return [...new Set(choices.map(describe))].join(' | ');
  if (schema.prefixItems) return `[${schema.prefixItems.map(describe).join(', ')}]`;
  if (item) return describe(item).includes(' | ') ? `(${describe(item)})[]` : `${describe(item)}[]`;
  if (value) return `{ name: ${describe(value)} }`;
  if (schema.format === 'date-time') return 'time';
  return [schema.type ?? 'any'].flat().join(' | ');
}

/** zod gives every integer these bounds, which say nothing. */
function isBound(value: number | undefined): value is number {
  return value !== undefined && Math.abs(value) < Number.MAX_SAFE_INTEGER;
}

export function describeLimits(schema: Schema): string {
  const { minimum, maximum, minLength = 0, maxLength, maxItems } = choicesOf(schema)?.[0] ?? schema;
  const figure = (value: number): string => value.toLocaleString('en-GB');
  const limits = [
    isBound(minimum) && `at least ${figure(minimum)}`,
    isBound(maximum) && `at most ${figure(maximum)}`,
    minLength > 1 && `at least ${figure(minLength)} characters`,
    maxLength && `up to ${figure(maxLength)} characters`,
    maxItems && `up to ${figure(maxItems)} items`,
    schema.default !== undefined &&
      schema.default !== '' &&
      `default ${JSON.stringify(schema.default)}`,
  ];
  return limits.filter(Boolean).join(', ');
}

/** The objects that a value can be, or be a list or a map of. */
export function shapesIn(schema: Schema, named: Named, seen = new Set<Schema>()): Schema[] {
  const found = resolve(schema, named);
  if (seen.has(found)) return [];
  seen.add(found);
  if (Object.keys(found.properties ?? {}).length > 0) return [found];
  const inner = choicesOf(found) ?? [itemOf(found) ?? valueOf(found) ?? []].flat();
  const shapes = inner.flatMap((part) => shapesIn(part, named, seen));
  return [...new Map(shapes.map((shape) => [JSON.stringify(shape), shape])).values()];
}

/** The least that a request needs, with each text left as its name for the reader to fill in. */
export function sketch(schema: Schema, name = 'value'): unknown {
  const first = choicesOf(schema)?.[0];
  if (first) return sketch(first, name);
  if ('const' in schema || schema.enum) return schema.const ?? schema.enum?.[0];
  const { type, properties = {}, required = [] } = schema;
  if (type === 'object') {
    return Object.fromEntries(required.map((key) => [key, sketch(properties[key] ?? {}, key)]));
  }
  if (type === 'array') return [sketch(itemOf(schema) ?? {}, name)];
  if (type === 'boolean') return true;
  if (type === 'integer' || type === 'number') return isBound(schema.minimum) ? schema.minimum : 1;
  return `<${name}>`;
}
