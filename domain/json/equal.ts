import { readString } from './scan';
import type { JsonNode } from './tree';

/** One spelling for each number, exact at any length: 2.50 and 25e-1 both give `25e-1`. */
function spellNumber(token: string): string {
  const [mantissa = '', exponent = '0'] = token.toLowerCase().split('e');
  const [whole = '', fraction = ''] = mantissa.replace('-', '').split('.');
  const digits = whole + fraction;
  const first = digits.search(/[1-9]/);
  if (first === -1) return '0';
  let end = digits.length;
  while (digits[end - 1] === '0') end -= 1;
  const power = Number(exponent) + whole.length - end;
  if (!Number.isSafeInteger(power)) return token;
  return `${token.startsWith('-') ? '-' : ''}${digits.slice(first, end)}e${power}`;
}

function spellScalar(token: string): string {
  if (token.startsWith('"')) return `"${readString(token)}`;
  return /^[-\d]/.test(token) ? spellNumber(token) : token;
}

function orderedValues(node: JsonNode): { key: string | null; value: JsonNode }[] {
  if (node.kind === 'array') return node.members;
  return node.members.toSorted((a, b) => {
    if (a.key === b.key) return 0;
    return String(a.key) < String(b.key) ? -1 : 1;
  });
}

/** Equality as RFC 6902 defines it. It recurses no deeper than the shallower of the two. */
export function isEqualJson(a: JsonNode, b: JsonNode): boolean {
  if (a.kind !== b.kind) return false;
  if (a.kind === 'scalar') return spellScalar(a.toString()) === spellScalar(b.toString());
  if (a.members.length !== b.members.length) return false;
  const others = orderedValues(b);
  return orderedValues(a).every(({ key, value }, index) => {
    const other = others[index];
    return other?.key === key && isEqualJson(value, other.value);
  });
}
