import { BATCH_STATUSES, DEFAULT_PACE } from '@/domain/batches/batch';
import { listCodes, SLUG, type FieldTexts } from './texts';

const PACE: FieldTexts = {
  pace: 'How fast a replay sends.',
  'pace.ratePerSecond': `The top rate, ${DEFAULT_PACE.ratePerSecond} by default. With null, only the destination’s \`maxRatePerSecond\` limits it.`,
  'pace.canary': `How many items are sent first, while the rest wait for their outcomes. The default is ${DEFAULT_PACE.canary}, and 0 sends no canary.`,
  'pace.ramp':
    'Start slowly, and double the rate after every 2 seconds without a failure. It is on by default.',
  'pace.pauseAboveFailureRate': `Pause when more than this share of the canary, or of the latest attempts, fails. The default is ${DEFAULT_PACE.pauseAboveFailureRate}, and 1 never pauses.`,
};

const PATCH_FROM =
  'The id of a `correct` batch at the same destination, whose steps are used in place of `patch`.';

export const BATCHES: FieldTexts = {
  ...PACE,
  'pace.startAt':
    'Send nothing before this time, up to 7 days ahead. The items are held meanwhile. By default it starts at once.',
  'pace.waitForRecovery':
    'Keep retrying the canary while the failure is temporary, for up to a day. The batch starts once one of its items succeeds. It is off by default.',
  action:
    '`replay` sends open items again. `discard` and `resolve` close them without sending, and `restore` reopens those that were discarded or given back. `correct` applies a `patch`, `move` takes items to another destination, and `give_back` returns them to the dead letter queue that they were collected from.',
  q: 'A query that selects the items, such as `destination:billing state:open`. Give `q`, `ids` or both.',
  ids: 'The ids of the dead letters. With `q` as well, only those that match it are taken.',
  patchFrom: PATCH_FROM,
  status: `Only batches in one of these statuses, separated by commas: ${listCodes(BATCH_STATUSES)}. By default, drafts are left out.`,
  destination: 'Only the batches of this destination.',
  outcome: 'Only the items with this outcome.',
  corrected: 'Only the items that are sent as a corrected revision.',
  'submitBatch planHash':
    'The draft’s `planHash`. If you give it, a draft that has changed since you read it is refused.',
  planHash: 'The batch’s `planHash`, as you read it. It binds your approval to that plan.',
};

export const CORRECTIONS: FieldTexts = {
  baseRevision:
    'The revision that you are changing: the dead letter’s current `revision`, which is 0 until it is corrected.',
  batchId: 'The `correct` batch whose steps are saved.',
};

export const RULE: FieldTexts = {
  ...PACE,
  slug: `${SLUG} It cannot be \`new\`, \`preview\`, \`start\` or \`stop\`.`,
  destination: 'The destination at which the rule acts. It cannot be changed.',
  action: 'What the rule does with the items that match.',
  enabled: 'Whether the rule is on. It is on by default.',
};

export const RULES: FieldTexts = {
  ...RULE,
  'listRules destination': 'Only the rules of this destination.',
  termsHash: 'The rule’s `termsHash`, as you read it. It binds your approval to those terms.',
};

export const DELIVERIES: FieldTexts = {
  destination: 'The slug of the destination that received the event.',
  event: 'The event. A broker’s consumer can give the whole of its `nixie-replay` header.',
  'event.source': 'The event’s source.',
  'event.id': 'The event’s id.',
  'event.revision':
    'The revision in `nixie-replay`. It identifies one item where several messages share an id.',
  webhookId: 'The request’s `webhook-id` header, in place of `event`.',
  outcome: '`processed` resolves the item. `failed` opens it as a `processing_error`.',
  reference:
    'Your own record of the result, such as a ledger entry. It is kept in the item’s history.',
  message: 'What happened, such as the error. It is kept in the item’s history.',
};
