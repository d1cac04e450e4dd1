import { MAX_FIELD_NAME_LENGTH, MAX_FIELD_VALUE_LENGTH, nameField, rootOf } from './field-name';
import { matchAt, mistake, readPiece, type Piece } from './pieces';
import { findFault, findQualifier, type Qualifier } from './qualifiers';
import type { Term } from './term';
import { isTimeQualifier } from './times';

const VALUE = /[^\s",]*/y;
const FIELD_HELP = 'Name a field of the body or a header, as in body.ship.country or header.x-id';

type Start = Pick<Term, 'start' | 'negated'>;

/** `body.ship.country`, `body."first name"` or `"body.first name"`. */
function readFieldName(q: string, start: number, bare: RegExp): Piece {
  const lead = matchAt(/(?:body|header)\.(?=")/iy, q, start);
  const { value, end } = readPiece(q, start + lead.length, bare);
  const name = lead + value;
  const root = rootOf(name);
  const place = { start, end: Math.max(end, start + 1) };
  if (!root || (lead === '' && name.length === root.length + 1)) throw mistake(FIELD_HELP, place);
  if (name.length > MAX_FIELD_NAME_LENGTH)
    throw mistake(`A field’s name has at most ${MAX_FIELD_NAME_LENGTH} characters`, place);
  if (lead === '' && q[start] !== '"' && /\[\d*\]|\*/.test(name))
    throw mistake('Leave out positions in arrays, as in body.lines.sku', place);
  return { value: nameField(root, name.slice(root.length + 1)), start, end };
}

/** The values that follow the colon at `colon`, and where they end. */
function readValues(
  q: string,
  { start }: Start,
  colon: number,
  read: (at: number) => Piece,
): { pieces: Piece[]; end: number } {
  const pieces: Piece[] = [];
  let end = colon;
  do {
    if (matchAt(/[^\s,]/y, q, end + 1) === '') {
      const label = q.slice(start, colon + 1).replace(/^-/, '');
      throw mistake(`A value is missing in ${label}`, { start, end: end + 1 });
    }
    const piece = read(end + 1);
    pieces.push(piece);
    end = piece.end;
  } while (q[end] === ',');
  return { pieces, end };
}

function hasWildcard(q: string, { start, value }: Piece): boolean {
  return q[start] !== '"' && value.includes('*');
}

function readField(q: string, from: Start, name: Piece): Term {
  const { pieces, end } = readValues(q, from, name.end, (at) => readPiece(q, at, VALUE));
  for (const piece of pieces) {
    if (hasWildcard(q, piece))
      throw mistake('A field matches whole values. If the * is part of one, use quotes.', piece);
    if (q[piece.start] !== '"' && /^[<>=!:]/.test(piece.value))
      throw mistake('A field matches equal values. If this is one, put it in quotes.', piece);
    if (piece.value.length > MAX_FIELD_VALUE_LENGTH) {
      const limit = `A field matches values of up to ${MAX_FIELD_VALUE_LENGTH} characters.`;
      throw mistake(`${limit} Search for some of its words instead.`, piece);
    }
  }
  const values = pieces.map(({ value }) => value);
  return { qualifier: 'field', field: name.value, values, ...from, end };
}

function readPrefix(piece: Piece): string {
  if (/^[^*]+\*$/.test(piece.value)) return piece.value.slice(0, -1);
  throw mistake('A * follows the start of a type, as in type:order.*', piece);
}

function readQualifier(q: string, from: Start, qualifier: Qualifier, colon: number): Term {
  const read = qualifier === 'has' ? readFieldName : readPiece;
  const { pieces, end } = readValues(q, from, colon, (at) => read(q, at, VALUE));
  const term: Term = { qualifier, values: [], ...from, end };
  for (const piece of pieces) {
    if (piece.value === '') throw mistake(`A value is missing in ${qualifier}:`, term);
    const fault = findFault(qualifier, piece.value);
    if (fault) throw mistake(fault, piece);
    if (qualifier === 'type' && hasWildcard(q, piece))
      (term.prefixes ??= []).push(readPrefix(piece));
    else term.values.push(piece.value);
  }
  if (isTimeQualifier(qualifier) && pieces.length > 1)
    throw mistake(`${qualifier}: takes one time`, term);
  return term;
}

/** The term that starts here, if it starts with a qualifier or the name of a field, and a colon. */
export function readQualified(q: string, from: Start): Term | null {
  const at = from.start + Number(from.negated);
  if (matchAt(/(?:body|header)\.(?:"|[^\s":]*:)/iy, q, at)) {
    const name = readFieldName(q, at, /[^\s":]*/y);
    if (q[name.end] !== ':') throw mistake('A colon and a value must follow this name', name);
    return readField(q, from, name);
  }
  const name = matchAt(/[a-z_]+(?=:)/iy, q, at);
  const qualifier = findQualifier(name);
  return qualifier ? readQualifier(q, from, qualifier, at + name.length) : null;
}
