import { SENSITIVITIES } from '@/domain/destinations/delivery-policy';
import { EVENT_STATES } from '@/domain/events/event-state';
import { MAX_SNOOZE_DAYS } from '@/domain/triage/group';
import { listCodes, type FieldTexts } from './texts';

export const DEAD_LETTERS: FieldTexts = {
  sort: 'The order, by the time of the latest attempt.',
  afterId:
    'Count only what was stored after this item. Give a list’s `newestId` to count arrivals.',
  'readDeadLetterBody revision':
    'The revision to read. 0 is the original, and the default is the current one.',
  conflict:
    'The id of a conflicting body that was reported for the same event, to read that instead.',
  text: 'The note. Anything that looks like a credential is removed from it.',
};

export const FILES: FieldTexts = {
  q: 'A query that selects the dead letters, such as `state:open destination:billing`.',
  ids: 'Export only the dead letters with these ids.',
  format: 'JSON Lines or CSV.',
  revision: 'Whether to export each item as corrected, or as it first arrived.',
  fileName: 'The name of the file, for the audit trail.',
  badRows: 'How many rows of the file could not be read, for the audit trail.',
  stoppedEarly: 'Whether the import stopped before the end of the file.',
};

export const GROUPS: FieldTexts = {
  splitBy: 'List each group once for every event type, or every owner, among its items.',
  assignee: 'A person’s email address, or `me`. Null unassigns the group.',
  runbookUrl: 'An `http` or `https` link to the runbook. Null removes it.',
  ticketUrl: 'An `http` or `https` link to the ticket. Null removes it.',
  snoozedUntil: `Hide the group and stop its alerts until this time, at most ${MAX_SNOOZE_DAYS} days ahead. Null ends the snooze.`,
  category:
    'The category of its items and later failures. Null returns to the one that Nixie worked out.',
  groupId: 'The group to merge into this one.',
  field:
    'The field to split by: `type`, or a name such as `body.ship.country` or `header.x-tenant`.',
  value:
    'Split off only the items with this value, or with null those that lack the field. By default the group is split by the values that the field has.',
  text: 'The note. Anything that looks like a credential is removed from it.',
};

export const VIEWS: FieldTexts = {
  name: 'The name that the console shows.',
  team: 'The slug of a team to share the view with. With null, only you see it.',
};

export const EVENTS: FieldTexts = {
  after: 'Only events received at or after this RFC 3339 time.',
  before: 'Only events received before this RFC 3339 time.',
  endpoint: 'Only events that this endpoint received.',
  destination: 'Only events for this destination.',
  id: 'Only events with this id, as their sender gave it.',
  type: 'Only events of this type.',
  state: `Only events in one of these states, separated by commas: ${listCodes(EVENT_STATES)}. With \`destination\` it is the state there, and otherwise at any destination.`,
};

export const AUDIT: FieldTexts = {
  actor: 'Only what the person with this email address did.',
  action: 'Only these actions, separated by commas, such as `batch.approved`.',
  destination: 'Only records about this destination.',
  deadLetterId:
    'Only this dead letter’s records, and those of every submitted batch that it was in.',
  batchId: 'Only this batch’s records.',
  sensitivity: `Only records of these sensitivities, separated by commas: ${listCodes(SENSITIVITIES)}.`,
  checkpoint:
    'A checkpoint that you kept outside Nixie, as `SEQ:HASH`. The chain must still lead to it.',
  format: 'A signed bundle that `nixie audit verify` can check, or CSV.',
};

export const MONITORING: FieldTexts = {
  span: 'How far back the charts go.',
  destination: 'Count only this destination.',
};
