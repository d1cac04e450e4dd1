import { basename } from 'node:path';
import ts from 'typescript';

const { TypeFlags, SymbolFlags } = ts;
const ABSENT = TypeFlags.Undefined | TypeFlags.Void | TypeFlags.Never;
const TIME_NAME = /^at$|At$|Until$/;
const PLAIN_TYPES = [
  [TypeFlags.String | TypeFlags.TemplateLiteral, 'string'],
  [TypeFlags.Number, 'number'],
  [TypeFlags.Boolean, 'boolean'],
  [TypeFlags.Null, 'null'],
];

function toPascalCase(name) {
  return name.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());
}

/**
 * Turns TypeScript types into JSON Schema, as `JSON.stringify` would write their values. The types
 * that the project names are gathered in `named`, and referred to as OpenAPI's components.
 */
export function createSchemaMaker(checker) {
  const named = {};
  const names = new Map();

  function describe(symbol) {
    const text = ts.displayPartsToString(symbol.getDocumentationComment(checker));
    return text ? { description: text.replaceAll('\n', ' ') } : {};
  }

  /** An instance of a generic type, such as a page of teams, has no name of its own. */
  function symbolOf(type) {
    if (type.aliasTypeArguments || type.typeArguments?.length) return undefined;
    const symbol = type.aliasSymbol ?? (type.isClassOrInterface() ? type.symbol : undefined);
    const file = symbol?.declarations?.[0]?.getSourceFile();
    return file && !file.isDeclarationFile ? symbol : undefined;
  }

  function literalOf(type) {
    if (type.flags & TypeFlags.BooleanLiteral) return type.intrinsicName === 'true';
    return type.isLiteral() ? type.value : undefined;
  }

  function fromUnion(members) {
    const values = members.map(literalOf).filter((value) => value !== undefined);
    const choices = [...new Set(values.map((value) => typeof value))].map((type) => {
      const allowed = values.filter((value) => typeof value === type);
      return type === 'boolean' && allowed.length === 2 ? { type } : { type, enum: allowed };
    });
    const others = members.filter(
      (type) => literalOf(type) === undefined && !(type.flags & ABSENT),
    );
    const isNull = (type) => Number(Boolean(type.flags & TypeFlags.Null));
    const anyOf = [...choices, ...others.sort((a, b) => isNull(a) - isNull(b)).map(toSchema)];
    return anyOf.length === 1 ? anyOf[0] : { anyOf };
  }

  function markTime(schema) {
    if (schema.anyOf) return { anyOf: schema.anyOf.map(markTime) };
    return schema.type === 'string' && !schema.enum ? { ...schema, format: 'date-time' } : schema;
  }

  function fromObject(type) {
    const schema = { type: 'object', properties: {}, required: [] };
    for (const property of checker.getPropertiesOfType(type)) {
      const value = checker.getTypeOfSymbol(property);
      if (value.flags & ABSENT) continue;
      const made = toSchema(value);
      const { name } = property;
      schema.properties[name] = {
        ...(TIME_NAME.test(name) ? markTime(made) : made),
        ...describe(property),
      };
      const mayBeAbsent = value.isUnion() && value.types.some(({ flags }) => flags & ABSENT);
      if (!mayBeAbsent && !(property.flags & SymbolFlags.Optional)) schema.required.push(name);
    }
    const values = type.getStringIndexType();
    return values ? { ...schema, additionalProperties: toSchema(values) } : schema;
  }

  function spellOut(type) {
    // A test refuses this mark, which a type from a package that was not loaded leaves.
    if (type.flags & TypeFlags.Any) return { 'x-untyped': true };
    if (type.flags & TypeFlags.Unknown) return {};
    const plain = PLAIN_TYPES.find(([flags]) => type.flags & flags);
    if (plain) return { type: plain[1] };
    if (type.isUnion()) return fromUnion(type.types);
    if (literalOf(type) !== undefined) return fromUnion([type]);
    if (type.symbol?.name === 'Date') return { type: 'string', format: 'date-time' };
    if (checker.isTupleType(type)) {
      const prefixItems = checker.getTypeArguments(type).map(toSchema);
      return { type: 'array', prefixItems, items: false, minItems: prefixItems.length };
    }
    if (checker.isArrayType(type)) {
      return { type: 'array', items: toSchema(checker.getTypeArguments(type)[0]) };
    }
    return fromObject(type);
  }

  function toSchema(type) {
    if (type.flags & ABSENT) return { not: {} };
    const symbol = symbolOf(type);
    if (!symbol) return spellOut(type);
    if (!names.has(type)) {
      const file = basename(symbol.declarations[0].getSourceFile().fileName, '.ts');
      const name = symbol.name in named ? toPascalCase(file) + symbol.name : symbol.name;
      // Named before it is spelt out, since it may hold itself.
      names.set(type, name);
      named[name] = {};
      named[name] = { ...spellOut(type), ...describe(symbol) };
    }
    return { $ref: `#/components/schemas/${names.get(type)}` };
  }

  return { toSchema, named };
}
