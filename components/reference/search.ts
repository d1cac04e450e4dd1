import type { ApiDescription, Operation } from '@/domain/common/openapi';

export interface Listed extends Operation {
  method: string;
  path: string;
}

const FILLERS = new Set(['a', 'an', 'the', 'to', 'of', 'for', 'how', 'do', 'i', 'my']);

export function listOperations({ paths }: ApiDescription): Listed[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, one]) => ({
      ...one,
      path,
      method: method.toUpperCase(),
    })),
  );
}

function toWords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

/** Enough for `retries`, `replayed` and `batches` to find `retry`, `replay` and `batch`. */
function toStem(word: string): string {
  return word.replace(/(?<=...)(ies|ied|ing|ed|es|s)$/, '');
}

/** The texts that are searched, each with what a match in it is worth. */
function weighTexts(operation: Listed): [number, string][] {
  const { method, path, operationId, summary, description, tags, parameters } = operation;
  const body = operation.requestBody?.content['application/json']?.schema;
  const fields = (body?.anyOf ?? [body]).flatMap((shape) => Object.keys(shape?.properties ?? {}));
  return [
    [8, operation['x-keywords']?.join(' ') ?? ''],
    [4, summary],
    [2, [method, path, operationId, ...tags].join(' ')],
    // Its last paragraph, on who may call it, has the same words for every route.
    [1, [...description.split('\n\n').slice(0, -1), ...fields].join(' ')],
    [1, parameters.map(({ name }) => name).join(' ')],
  ];
}

function score(operation: Listed, stems: string[]): number {
  const texts = weighTexts(operation).map(([worth, text]) => ({ worth, words: toWords(text) }));
  const scores = stems.map((stem) =>
    texts
      .filter(({ words }) => words.some((word) => word.startsWith(stem)))
      .reduce((sum, { worth }) => sum + worth, 0),
  );
  return scores.includes(0) ? 0 : scores.reduce((sum, one) => sum + one, 0);
}

/** The operations that have every word, best first. A pasted route finds itself. */
export function searchOperations(operations: Listed[], search: string): Listed[] {
  const [, method = '', address] =
    /^(?:(\w+) +)?(?:\S*\/api\/v1)?(\/[^\s?]+)/.exec(search.trim()) ?? [];
  const isPasted = ({ path, ...operation }: Listed): boolean => {
    const pattern = path.replace('/api/v1', '').replace(/\{\w+\}/g, '[^/]+');
    return (
      operation.method.startsWith(method.toUpperCase()) &&
      new RegExp(`^${pattern}$`).test(address ?? '')
    );
  };
  const stems = toWords(search)
    .filter((word) => !FILLERS.has(word))
    .map(toStem);
  const found = operations
    .map((operation) => ({ operation, worth: stems.length > 0 ? score(operation, stems) : 1 }))
    .filter(({ worth }) => worth > 0)
    .sort((a, b) => b.worth - a.worth)
    .map(({ operation }) => operation);
  // `/dead-letters/export` also fits `/dead-letters/{id}`.
  const pasted = operations
    .filter(isPasted)
    .sort((a, b) => a.path.split('{').length - b.path.split('{').length);
  return [...new Set([...pasted, ...found])];
}
