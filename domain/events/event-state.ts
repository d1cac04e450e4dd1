export const EVENT_STATES = [
  'waiting',
  'sending',
  'retrying',
  'unconfirmed',
  'accepted',
  'confirmed',
  'dead_letter',
] as const;
/** Where a received event stands at one destination. */
export type EventState = (typeof EVENT_STATES)[number];
