import type { DestinationRow } from '@/db/schema';
import { decodeText } from '@/domain/body';
import {
  sayViolation,
  schemaFor,
  type ContractCheck,
  type Contracts,
  type JsonSchema,
  type Violation,
} from '@/domain/contract';
import { scanJson } from '@/domain/json/scan';
import type { MaskPolicy } from '@/domain/masking';
import { Validator } from './compile';
import { TooCostlyError } from './keywords';
import { readContracts } from './stored';
import { toViolations } from './violations';

export type { Violation } from '@/domain/contract';

const MAX_CACHED_DESTINATIONS = 200;
const MAX_VIOLATIONS_DESCRIBED = 5;

interface Compiled {
  contracts: Contracts;
  validators: Map<JsonSchema, Validator>;
}

/** By the hash of the schemas, so an entry is never stale. The least recently used goes first. */
const cache = new Map<string, Compiled>();

function findValidator(destination: DestinationRow, type: string | null): Validator | null {
  const key = destination.contractsHash;
  if (key === null) return null;
  const compiled: Compiled = cache.get(key) ?? {
    contracts: readContracts(destination),
    validators: new Map(),
  };
  cache.delete(key);
  cache.set(key, compiled);
  const [oldest = key] = cache.keys();
  if (cache.size > MAX_CACHED_DESTINATIONS) cache.delete(oldest);

  const schema = schemaFor(compiled.contracts, type);
  if (schema === null || schema === true) return null;
  const validator = compiled.validators.get(schema) ?? new Validator(schema);
  compiled.validators.set(schema, validator);
  return validator;
}

function listViolations(
  validator: Validator,
  body: Uint8Array,
  { maskPaths, compareItems }: { maskPaths: readonly string[]; compareItems: boolean },
): Violation[] {
  const json = scanJson(decodeText(body) ?? '');
  if (!json) return [{ path: '', message: 'is not JSON' }];
  try {
    const value: unknown = JSON.parse(json.slice(json.root));
    return toViolations(validator.listErrors(value, body.length, compareItems), maskPaths);
  } catch (error) {
    if (!(error instanceof TooCostlyError)) throw error;
    return [{ path: '', message: 'takes too long to check against the contract' }];
  }
}

/** Empty when the body meets the contract for its event type, or there is none. */
export function checkContract(
  destination: DestinationRow,
  event: { type: string | null },
  body: Uint8Array,
): Violation[] {
  const validator = findValidator(destination, event.type);
  const { maskPaths } = destination;
  return validator ? listViolations(validator, body, { maskPaths, compareItems: true }) : [];
}

/**
 * For a person who can edit the body, and from whom `mask` hides part of it. Then `uniqueItems` is
 * not checked: it compares one value with another, so adding a guess would test it.
 */
export function checkContractFor(
  destination: DestinationRow,
  event: { type: string | null },
  body: Uint8Array,
  mask: MaskPolicy | null,
): ContractCheck {
  const validator = findValidator(destination, event.type);
  if (!validator) return { applies: false, violations: [] };
  const view = { maskPaths: mask?.maskPaths ?? [], compareItems: mask === null };
  return { applies: true, violations: listViolations(validator, body, view) };
}

/** The same faults give the same text, in whatever order and at whichever array indexes they lie. */
export function describeViolations(violations: readonly Violation[]): string {
  const faults = violations.map(({ path, message }) =>
    sayViolation({ path: path.replace(/\/\d+(?=\/|$)/g, '/*'), message }),
  );
  const distinct = [...new Set(faults)].sort();
  const more = distinct.length > MAX_VIOLATIONS_DESCRIBED ? '; and more' : '';
  return `Breaks the contract: ${distinct.slice(0, MAX_VIOLATIONS_DESCRIBED).join('; ')}${more}`;
}
