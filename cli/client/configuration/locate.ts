import { isAlias, isMap, isNode, isScalar, isSeq, type Document, type Node } from 'yaml';

export interface Place {
  /** Of the field's name, or of the nearest thing around it that the file has. */
  offset: number;
  /** Its value, when the file has the field itself. */
  node?: Node;
}

interface Child extends Place {
  /** As it stands in a field's name: `.url` or `[0]`. */
  step: string;
}

function resolve(document: Document, node: unknown): Node | undefined {
  if (isAlias(node)) return node.resolve(document);
  return isNode(node) ? node : undefined;
}

function offsetOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

/** A map's own fields come before those that `<<` merges in. */
function listChildren(document: Document, node: Node | undefined): Child[] {
  const toChild = (step: string, at: unknown, value: unknown): Child => ({
    step,
    offset: offsetOf(at),
    node: isNode(value) ? value : undefined,
  });
  if (isSeq(node)) return node.items.map((item, index) => toChild(`[${index}]`, item, item));
  if (!isMap(node)) return [];
  const merges = node.items.filter(({ key }) => isScalar(key) && key.source === '<<');
  const merged = merges.flatMap(({ value }) => (isSeq(value) ? value.items : [value]));
  return [
    ...node.items.map(({ key, value }) =>
      toChild(`.${String(isScalar(key) && key.value)}`, key, value),
    ),
    ...merged.flatMap((source) => listChildren(document, resolve(document, source))),
  ];
}

function descend(document: Document, from: Place, rest: string): Place {
  const node = resolve(document, from.node);
  if (rest === '') return { offset: from.offset, node };
  // A key may hold dots itself, as an event type does, so the longest that fits is taken.
  const [child] = listChildren(document, node)
    .filter(({ step }) => rest.startsWith(step) && /^[.[]?$/.test(rest.charAt(step.length)))
    .sort((a, b) => b.step.length - a.step.length);
  return child ? descend(document, child, rest.slice(child.step.length)) : { offset: from.offset };
}

/** Finds a field as the server names it: `destinations[0].url`. */
export function locate(document: Document, field: string): Place {
  return descend(document, { offset: 0, node: document.contents ?? undefined }, `.${field}`);
}
