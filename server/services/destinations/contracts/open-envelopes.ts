import type { ErrorObject } from 'ajv';
import { MAX_STRING_DEPTH, openString } from '@/domain/json/nested';
import { leadsToPayload } from '@/domain/masking/envelopes';

/** What a contract says of a string, and not of the JSON in it. */
const ABOUT_STRING = new Set(['type', 'const', 'enum']);

/**
 * Parses, in place, each payload that an envelope carries in a string, and gives their pointers. JSON in any
 * other string stays a string, since encoding a value twice is a fault that a contract should find.
 */
export function openEnvelopes(
  value: unknown,
  at = '',
  depth = 0,
  opened = new Set<string>(),
): Set<string> {
  if (typeof value !== 'object' || value === null) return opened;
  const members = value as Record<string, unknown>;
  for (const key of Object.keys(members).filter((key) => leadsToPayload(key))) {
    const pointer = `${at}/${key}`;
    let within = depth;
    for (; typeof members[key] === 'string' && within < MAX_STRING_DEPTH; within += 1) {
      const json = openString(JSON.stringify(members[key]));
      if (!json) break;
      members[key] = JSON.parse(json.slice(json.root));
      opened.add(pointer);
    }
    openEnvelopes(members[key], pointer, within, opened);
  }
  return opened;
}

/** Whether the contract was written for the envelope as it is on the wire. */
export function wantsStrings(errors: ErrorObject[], opened: Set<string>): boolean {
  return errors.some(
    ({ keyword, instancePath, params }) =>
      opened.has(instancePath) &&
      ABOUT_STRING.has(keyword) &&
      (keyword !== 'type' || String(params.type).includes('string')),
  );
}
