import { expect, test } from 'vitest';
import { listOperations, searchOperations } from '@/components/reference/search';
import { describeApi } from '@/server/api/openapi/document';
import { listFields, TEXTS_BY_TAG } from '@/server/api/openapi/fields';

const operations = listOperations(describeApi({ url: 'http://127.0.0.1:3000', demo: true }));
const find = (search) => searchOperations(operations, search).map((one) => one.operationId);

function fieldsOf({ parameters, requestBody }) {
  const body = requestBody?.content['application/json']?.schema ?? {};
  return [...parameters.map((one) => [one.name, one]), ...listFields(body)];
}

test('every route says who may call it, and describes every field of its request', () => {
  const missing = operations.flatMap((operation) => {
    expect(operation.description, operation.operationId).toMatch(/Who may call it: [^\n]+$/);
    return fieldsOf(operation)
      .filter(([, { description }]) => !description)
      .map(([path]) => `${operation.tags}: ${operation.operationId} ${path}`);
  });
  expect(missing, 'describe these in server/api/openapi/fields').toEqual([]);
});

test('no text describes a field that is gone', () => {
  const stale = Object.entries(TEXTS_BY_TAG).flatMap(([tag, texts]) => {
    const keys = operations
      .filter(({ tags }) => tags.includes(tag))
      .flatMap((one) => fieldsOf(one).flatMap(([path]) => [path, `${one.operationId} ${path}`]));
    return Object.keys(texts).filter((key) => !keys.includes(key));
  });
  expect(stale).toEqual([]);
});

test.for([
  ['replay', 'draftBatch', 'submitBatch'],
  ['Replays', 'draftBatch', 'submitBatch'],
  ['discard', 'draftBatch', 'submitBatch'],
  ['redrive', 'draftBatch', 'submitBatch'],
  ['retry', 'draftBatch'],
  ['retries', 'draftBatch'],
  ['how do I requeue a message', 'draftBatch'],
  ['approve', 'approveBatch', 'approveRule'],
  ['pause replay', 'pauseBatch'],
  ['cancel a replay', 'cancelBatch'],
  ['dlq', 'listDeadLetters'],
  ['dead letters', 'listDeadLetters'],
  ['report', 'reportDeadLetters'],
  ['kafka', 'createCollector'],
  ['maxRatePerSecond', 'createDestination', 'updateDestination'],
  ['listBatchItems', 'listBatchItems'],
  ['POST /api/v1/batches/12/submit', 'submitBatch'],
  ['get /dead-letters/export', 'exportDeadLetters'],
])('a search for “%s” starts with %s', ([search, ...first]) => {
  expect(find(search).slice(0, first.length)).toEqual(first);
});

test('a search needs every word', () => {
  expect(find('replay zebra')).toEqual([]);
});
