import type { Header } from '../payloads/header';
import { propertyHeader, sortBrokerHeaders } from './headers';
import type { SortedHeaders } from './kind';

/** A job has no headers of its own. These describe it. */
export const CREATED_AT_HEADER = propertyHeader('createdAt');
/** BullMQ: the last entry of the queue's event stream when the job was read. */
export const READ_AT_HEADER = propertyHeader('readAtEvent');
/** BullMQ: how many children a flow's parent has. */
export const CHILDREN_HEADER = propertyHeader('children');
export const JID_HEADER = propertyHeader('jid');
/** Sidekiq: the job's score in the dead set when it was first read. */
export const SCORE_HEADER = propertyHeader('score');
/** Sidekiq: all of the job but its arguments and its error. */
export const JOB_HEADER = propertyHeader('job');

const JOB_FACTS = [
  CREATED_AT_HEADER,
  READ_AT_HEADER,
  CHILDREN_HEADER,
  JID_HEADER,
  SCORE_HEADER,
  JOB_HEADER,
];

/** Corrected headers with the job's own facts as they were: they say which job a replay may run. */
export function keepJobFacts(before: Header[], after: Header[]): Header[] {
  const facts = (headers: Header[]): Header[] =>
    headers.filter(([name]) => JOB_FACTS.includes(name));
  if (JSON.stringify(facts(before)) === JSON.stringify(facts(after))) return after;
  return [...facts(before), ...after.filter(([name]) => !JOB_FACTS.includes(name))];
}

export function sortJobHeaders(headers: readonly Header[], ...alsoKept: string[]): SortedHeaders {
  return sortBrokerHeaders(headers, ([name]) =>
    JOB_FACTS.includes(name) || alsoKept.includes(name) ? null : 'unsupported',
  );
}

export function findJobFact(headers: readonly Header[], name: string): string | null {
  const value = headers.find(([stored]) => stored === name)?.[1] ?? null;
  return typeof value === 'object' && value !== null ? value.value : value;
}
