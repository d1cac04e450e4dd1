import { decodeText, encodeText } from './body';
import { compute, Mismatch, type ComputingStep } from './compute';
import { isEqualJson } from './json/equal';
import { isIndex, isPointer, splitPointer } from './json/pointer';
import { scanJson, type JsonText } from './json/scan';
import { JsonNode } from './json/tree';
import { MAX_BODY_BYTES, MAX_JSON_DEPTH } from './limits';
import { invalidField, Problem } from './problem';

/** An RFC 6902 operation, or a computing step. A value is JSON source text, so that numbers stay as written. */
export type PatchOperation =
  | { op: 'add' | 'replace' | 'test'; path: string; valueText: string }
  | { op: 'remove'; path: string }
  | { op: 'move' | 'copy'; from: string; path: string }
  | ComputingStep;

/** Lets a caller refuse a step before it happens. Throwing stops the patch. */
export interface PatchGuard {
  /** The value at `path` is about to be compared, copied, moved or computed from. */
  onRead(path: string[], readText: () => string, field: string): void;
  /** The entries of the array at `path`, from `index` on, are about to move by `offset`. */
  onShift(
    shift: { path: string[]; index: number; length: number; offset: 1 | -1 },
    readText: (index: number) => string,
    field: string,
  ): void;
}

/** A pointer, and the field of the request that gave it. */
interface Target {
  path: string[];
  field: string;
}

const MAX_POINTER_LENGTH = 8192;
/** Without a bound, copying a value into itself again and again doubles it each time. */
const MAX_CHARACTERS_READ = 2 * MAX_BODY_BYTES;
/** Counts the values on the way to those that a `*` reaches, too. */
const MAX_VALUES_VISITED = 500_000;

export function toTarget(pointer: string, field: string): Target {
  if (pointer.length > MAX_POINTER_LENGTH || !isPointer(pointer)) {
    throw invalidField(field, 'Must be a JSON Pointer, such as /items/0/sku');
  }
  const path = splitPointer(pointer);
  if (path.length > MAX_JSON_DEPTH)
    throw invalidField(field, `Must be at most ${MAX_JSON_DEPTH} deep`);
  return { path, field };
}

function toNode(text: string, field: string): JsonNode {
  const json = scanJson(text);
  if (!json) throw invalidField(field, `Must be JSON nested at most ${MAX_JSON_DEPTH} deep`);
  return new JsonNode(json);
}

/** The index of the member that a segment names, or -1. */
function findMember(parent: JsonNode, segment: string, field: string): number {
  const { members } = parent;
  if (parent.kind === 'array') {
    return isIndex(segment) && Number(segment) < members.length ? Number(segment) : -1;
  }
  const index = members.findIndex(({ key }) => key === segment);
  if (index !== -1 && index !== members.findLastIndex(({ key }) => key === segment)) {
    throw invalidField(
      field,
      'The body repeats a key on this path, so it is unclear which is meant. Send a whole body instead.',
    );
  }
  return index;
}

class Patcher {
  root: JsonNode;
  private charactersRead = 0;
  private valuesVisited = 0;

  constructor(
    json: JsonText,
    private readonly guard?: PatchGuard,
  ) {
    this.root = new JsonNode(json);
  }

  apply(operation: PatchOperation, field: string): void {
    const target = toTarget(operation.path, `${field}.path`);
    switch (operation.op) {
      case 'add':
        return this.add(target, toNode(operation.valueText, `${field}.value`));
      case 'replace':
        return this.replace(target, toNode(operation.valueText, `${field}.value`));
      case 'remove':
        return this.remove(target);
      case 'test':
        if (isEqualJson(this.read(target), toNode(operation.valueText, `${field}.value`))) return;
        throw new Mismatch(`${field}.value`, 'The test failed: the body has another value there');
      case 'copy': {
        const value = this.read(toTarget(operation.from, `${field}.from`));
        return this.add(target, toNode(this.write(value), `${field}.from`));
      }
      case 'move':
        return this.move(toTarget(operation.from, `${field}.from`), target);
      default:
        return this.computeEach(operation, target);
    }
  }

  /** `holder` has the value at the first `depth` segments of the path. */
  private computeEach(
    step: ComputingStep,
    { path, field }: Target,
    holder: { value: JsonNode } | null = null,
    depth = 0,
  ): void {
    const node = holder?.value ?? this.root;
    const segment = path[depth];
    const isEvery = segment === '*' && node.kind === 'array';
    this.valuesVisited += 1;
    if (this.valuesVisited + (isEvery ? node.size : 0) > MAX_VALUES_VISITED) {
      throw new Problem('too_large', 'A patch can reach at most 500,000 values in all.');
    }
    if (segment === undefined) {
      this.guard?.onRead(path, () => this.write(node), field);
      const value = toNode(compute(step, this.write(node), field), field);
      this.charactersRead += value.toString().length;
      if (holder) holder.value = value;
      else this.root = value;
    } else if (isEvery) {
      for (const [index, member] of node.members.entries()) {
        const entry = { path: path.with(depth, String(index)), field };
        this.computeEach(step, entry, member, depth + 1);
      }
    } else {
      const member = node.members[findMember(node, segment, field)];
      if (!member) throw new Mismatch(field, 'The body has nothing at this path');
      this.computeEach(step, { path, field }, member, depth + 1);
    }
  }

  private write(node: JsonNode | undefined): string {
    const text = node?.toString() ?? '';
    this.charactersRead += text.length;
    if (this.charactersRead <= MAX_CHARACTERS_READ) return text;
    throw new Problem('too_large', 'A patch can copy, move or compute at most 50 MiB in all.');
  }

  private find({ path, field }: Target): JsonNode {
    let node = this.root;
    for (const segment of path) {
      const member = node.members[findMember(node, segment, field)];
      if (!member) throw new Mismatch(field, 'The body has nothing at this path');
      node = member.value;
    }
    return node;
  }

  private read(target: Target): JsonNode {
    const node = this.find(target);
    this.guard?.onRead(target.path, () => this.write(node), target.field);
    return node;
  }

  private findParent({ path, field }: Target): { parent: JsonNode; last: string } {
    return { parent: this.find({ path: path.slice(0, -1), field }), last: path.at(-1) ?? '' };
  }

  private announceShift(target: Target, array: JsonNode, index: number, offset: 1 | -1): void {
    const { members } = array;
    const shift = { path: target.path.slice(0, -1), index, length: members.length, offset };
    this.guard?.onShift(shift, (at) => this.write(members[at]?.value), target.field);
  }

  private add(target: Target, value: JsonNode): void {
    if (target.path.length === 0) return this.replace(target, value);
    const { parent, last } = this.findParent(target);
    const { length } = parent.members;
    if (parent.kind === 'scalar') {
      throw new Mismatch(target.field, 'Only an object or an array can be added to');
    }
    if (parent.kind === 'object') {
      const exists = findMember(parent, last, target.field) !== -1;
      return exists ? this.replace(target, value) : parent.insert(length, last, value);
    }
    if (last !== '-' && !(isIndex(last) && Number(last) <= length)) {
      throw new Mismatch(
        target.field,
        'Must end in an index within the array, or in - for its end',
      );
    }
    const index = last === '-' ? length : Number(last);
    this.announceShift(target, parent, index, 1);
    parent.insert(index, null, value);
  }

  private replace(target: Target, value: JsonNode): void {
    if (target.path.length === 0) {
      this.root = value;
      return;
    }
    const { parent, last } = this.findParent(target);
    const member = parent.members[findMember(parent, last, target.field)];
    if (!member) throw new Mismatch(target.field, 'The body has nothing at this path');
    member.value = value;
  }

  private remove(target: Target): void {
    if (target.path.length === 0)
      throw invalidField(target.field, 'The whole body cannot be removed');
    const { parent, last } = this.findParent(target);
    const index = findMember(parent, last, target.field);
    if (index === -1) throw new Mismatch(target.field, 'The body has nothing at this path');
    if (parent.kind === 'array') this.announceShift(target, parent, index + 1, -1);
    parent.remove(index);
  }

  private move(from: Target, target: Target): void {
    const value = this.read(from);
    if (from.path.every((segment, index) => segment === target.path[index])) {
      if (from.path.length === target.path.length) return;
      throw invalidField(target.field, 'A value cannot be moved into itself');
    }
    const { parent, last } = this.findParent(from);
    const [key = ''] = target.path.slice(-1);
    const isSibling =
      from.path.length === target.path.length &&
      from.path.slice(0, -1).every((segment, index) => segment === target.path[index]);
    // A renamed member keeps its place, so that only its key differs.
    if (isSibling && parent.kind === 'object' && findMember(parent, key, target.field) === -1) {
      return parent.rename(findMember(parent, last, from.field), key);
    }
    this.remove(from);
    this.add(target, value);
  }
}

/** Changes only the bytes that the operations name. No error quotes a value from the body. */
export function applyPatch(
  body: Uint8Array,
  operations: readonly PatchOperation[],
  guard?: PatchGuard,
): Uint8Array {
  const json = scanJson(decodeText(body) ?? '');
  if (!json) throw new Mismatch('patch', 'This body is not JSON. Send a whole body instead.');

  const patcher = new Patcher(json, guard);
  operations.forEach((operation, index) => patcher.apply(operation, `patch[${index}]`));

  const { text, root } = json;
  const patched = text.slice(0, root.start) + patcher.root.toString() + text.slice(root.end);
  const bytes = encodeText(patched);
  if (bytes.length > MAX_BODY_BYTES) {
    throw new Problem('too_large', 'The patched body would be over the limit of 25 MiB.');
  }
  if (!scanJson(patched)) {
    throw invalidField(
      'patch',
      `The patched body would be nested more than ${MAX_JSON_DEPTH} deep`,
    );
  }
  return bytes;
}
