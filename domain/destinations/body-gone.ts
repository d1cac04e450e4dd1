import type { BodyGone } from './replies';

export function describeGone({ cause, at }: BodyGone): string {
  const how = cause === 'erased' ? 'erased on request' : 'pruned after its retention time,';
  return `The body was ${how} on ${at.slice(0, 10)}.`;
}
