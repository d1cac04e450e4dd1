import type { Json } from '../common/json-value';
import { fieldsOf, nameAuditField } from './fields';
import type { AuditAction } from './record';
import type { AuditRecord } from './replies';
import { IDENTITY_SENTENCES } from './sentence-identity';
import { RULE_SENTENCES, sayForRule } from './sentence-rules';

type Described = Pick<
  AuditRecord,
  'actor' | 'action' | 'team' | 'destination' | 'deadLetterId' | 'details'
>;

function say(value: Json | undefined, otherwise = 'unknown'): string {
  if (typeof value === 'number') return value.toLocaleString('en');
  return typeof value === 'string' ? value : otherwise;
}

function sayEach(value: Json | undefined): string[] {
  return Array.isArray(value) ? value.map((one) => say(one)) : [];
}

function join(words: string[]): string {
  return new Intl.ListFormat('en-GB').format(words);
}

function deadLetters(total: Json | undefined): string {
  return total === 1 ? '1 dead letter' : `${say(total, 'some')} dead letters`;
}

function place({ destination }: Described): string {
  return destination ?? 'a destination';
}

function item(record: Described): string {
  const { eventId } = record.details;
  const name =
    typeof eventId === 'string' ? `event ${eventId}` : `dead letter ${record.deadLetterId}`;
  return `${name} at ${place(record)}`;
}

const BATCH_NOUNS = new Map([
  ['discard', 'discarding'],
  ['restore', 'restoring'],
  ['resolve', 'resolving'],
  ['correct', 'correction'],
  ['give_back', 'giving back'],
]);

function batch(record: Described): string {
  const action = say(record.details.action, 'batch');
  const noun = record.details.undoes
    ? 'undoing of the correction'
    : (BATCH_NOUNS.get(action) ?? action);
  const { total, to } = record.details;
  const where = action === 'move' ? `from ${place(record)} to ${say(to)}` : `at ${place(record)}`;
  return `the ${noun} of ${deadLetters(total)} ${where}${sayForRule(record)}`;
}

function rate(perSecond: Json | undefined): string {
  return typeof perSecond === 'number' ? `${say(perSecond)} a second` : 'the destination’s cap';
}

function describeApproval(record: Described): string {
  const { given, required } = record.details;
  const progress = required === 1 || !required ? '' : ` (${say(given)} of ${say(required)})`;
  return `approved ${batch(record)}${progress}`;
}

function describeFinish(record: Described): string {
  const outcomes = Object.entries(fieldsOf(record.details.counts))
    .filter(([, count]) => count !== 0)
    .map(([outcome, count]) => `${say(count)} ${outcome}`);
  return `finished ${batch(record)}${outcomes.length > 0 ? `: ${join(outcomes)}` : ''}`;
}

function describeChanges({ details }: Described, subject: string): string {
  const fields = [...Object.keys(fieldsOf(details.changes)), ...sayEach(details.secretsReplaced)];
  if (fields.length === 0) return `changed ${subject}`;
  return `changed the ${join(fields.map(nameAuditField))} of ${subject}`;
}

function describeCreation(record: Described): string {
  const { placeholder, changes, madeFor } = record.details;
  if (madeFor) return `added the destination ${place(record)} for the collector ${say(madeFor)}`;
  if (placeholder) return `reported a failure at ${place(record)}, which made a placeholder for it`;
  return `${changes ? 'completed the placeholder' : 'added the destination'} ${place(record)}`;
}

function describeTest(record: Described): string {
  const { status, eventId, ok } = record.details;
  if (eventId === null)
    return `looked for the queue of ${place(record)}, and ${ok ? 'reached' : 'could not reach'} it`;
  const outcome = typeof status === 'number' ? `answered ${status}` : 'did not answer';
  return `sent a test event to ${place(record)}, which ${outcome}`;
}

function sensitivity(value: Json | undefined): string {
  return say(value).replace('_', '-');
}

function token({ actor, details }: Described): string {
  const name = `“${say(details.name)}”`;
  if (details.kind === 'service') return `the service token ${name}`;
  return details.email === actor.email
    ? `their token ${name}`
    : `the token ${name} of ${say(details.email, 'a person')}`;
}

function tokenLimits({ details: { access, destinations } }: Described): string {
  const limits = [
    ...(access ? [access === 'read' ? 'reading' : 'drafting'] : []),
    ...(destinations ? [join(sayEach(destinations))] : []),
  ];
  return limits.length > 0 ? `, narrowed to ${limits.join(' at ')}` : '';
}

function describeCopy(record: Described): string {
  const { masked, to, as } = record.details;
  const how = as === 'curl' ? 'as a curl command for' : 'to send to';
  return `took a ${masked ? 'masked ' : ''}copy of ${item(record)}, ${how} ${say(to)}`;
}

function endpoint({ details }: Described): string {
  return `the endpoint ${say(details.endpoint)}`;
}

function received(record: Described): string {
  return `event ${say(record.details.eventId)} from ${endpoint(record)}`;
}

function body({ details }: Described): string {
  const name = details.masked ? 'the masked body' : 'the body';
  const { version } = details;
  // A diff reads two versions at once, which would otherwise give the same sentence twice.
  if (typeof version !== 'string' || version === 'revision-0') return name;
  return `${name} of ${version.replace('-', ' ')}`;
}

function channel({ details }: Described): string {
  return `the alert channel ${say(details.channel)}`;
}

function collector({ details }: Described): string {
  return `the collector ${say(details.collector)}`;
}

function group(record: Described): string {
  return `group ${say(record.details.groupId)} at ${place(record)}`;
}

function describeAssignment(record: Described): string {
  const { assignee } = record.details;
  if (!assignee) return `unassigned ${group(record)}`;
  if (assignee === record.actor.email) return `claimed ${group(record)}`;
  return `assigned ${group(record)} to ${say(assignee)}`;
}

function view({ team, details }: Described): string {
  const name = `view “${say(details.name)}”`;
  return team === null ? `their ${name}` : `the ${name} of team ${team}`;
}

const SENTENCES: Record<AuditAction, (record: Described) => string> = {
  'dead_letter.corrected': (record) => {
    const parts = join(sayEach(record.details.changed)) || 'contents';
    return `corrected the ${parts} of ${item(record)} (revision ${say(record.details.revision)})`;
  },
  'event.revealed': (record) => `revealed the payload of ${received(record)}`,
  'event.replay_drafted': (record) => `previewed sending ${item(record)} again`,
  'event.sent_now': (record) => `asked to send ${item(record)} now, ahead of its retry`,
  'event.redelivery_opened': (record) => `opened ${item(record)} to be delivered again`,
  'dead_letter.correction_undone': (record) =>
    `undid revision ${say(record.details.undone)} of ${item(record)}`,
  'group.correction_saved': (record) =>
    `saved the steps of ${batch(record)} on group ${say(record.details.groupId)}`,
  'group.correction_removed': (record) =>
    `removed the saved correction from group ${say(record.details.groupId)} at ${place(record)}`,
  'dead_letter.revealed': (record) => `revealed the payload of ${item(record)}`,
  'dead_letter.viewed': (record) => `viewed ${body(record)} of ${item(record)}`,
  'dead_letter.downloaded': (record) => `downloaded ${body(record)} of ${item(record)}`,
  'dead_letter.copied': describeCopy,
  'event.viewed': (record) => `viewed ${body(record)} of ${received(record)}`,
  'event.downloaded': (record) => `downloaded ${body(record)} of ${received(record)}`,
  'dead_letter.erased': (record) => `erased the bodies of ${item(record)}`,
  'event.erased': (record) => `erased the body of ${received(record)}`,
  'dead_letter.legal_hold_placed': (record) => `placed a legal hold on ${item(record)}`,
  'dead_letter.legal_hold_released': (record) => `released the legal hold on ${item(record)}`,
  'destination.legal_hold_placed': (record) => `placed a legal hold on ${place(record)}`,
  'destination.legal_hold_released': (record) => `released the legal hold on ${place(record)}`,
  'dead_letter.noted': (record) => `wrote a note on ${item(record)}`,
  'dead_letter.exported': (record) =>
    `exported ${deadLetters(record.details.total)} at ${place(record)}${record.details.masked ? ', masked' : ''}`,
  'import.started': (record) =>
    `began to import ${say(record.details.fileName, 'a file')} into ${place(record)}`,
  'import.finished': (record) =>
    `imported ${deadLetters(record.details.created)} into ${place(record)} from ${say(record.details.fileName, 'a file')}`,

  'group.assigned': describeAssignment,
  'group.linked': (record) => describeChanges(record, group(record)),
  'group.snoozed': (record) =>
    record.details.until
      ? `snoozed ${group(record)} until ${say(record.details.until).slice(0, 16).replace('T', ' ')} UTC`
      : `ended the snooze of ${group(record)}`,
  'group.noted': (record) => `wrote a note on ${group(record)}`,
  'group.categorised': (record) =>
    `changed the category of ${group(record)} from ${say(record.details.from)} to ${say(record.details.to)}`,
  'group.merged': (record) =>
    `merged group ${say(record.details.otherGroupId)} into ${group(record)}`,
  'group.unmerged': (record) =>
    `took group ${say(record.details.otherGroupId)} out of ${group(record)} again`,
  'group.split': (record) => `split ${group(record)} by ${say(record.details.field)}`,
  'view.saved': (record) => `saved ${view(record)}`,
  'view.removed': (record) => `removed ${view(record)}`,

  'batch.submitted': (record) =>
    `${record.details.approvalsRequired && !record.details.approvedWithRule ? 'asked for approval of' : 'started'} ${batch(record)}${record.details.via === 'assistant' ? ', which an assistant drafted' : ''}`,
  'batch.drafted': (record) =>
    `had an assistant draft a batch to ${say(record.details.action, 'act on')} ${deadLetters(record.details.total)} at ${place(record)}`,
  'batch.approved': describeApproval,
  'batch.approval_lapsed': (record) =>
    `stopped counting the approval by ${say(record.details.email)} of ${batch(record)}`,
  'batch.rejected': (record) => `rejected ${batch(record)}`,
  'batch.paused': (record) => `paused ${batch(record)}`,
  'batch.resumed': (record) => `resumed ${batch(record)}`,
  'batch.rate_changed': (record) =>
    `changed the top rate from ${rate(record.details.from)} to ${rate(record.details.to)} for ${batch(record)}`,
  'batch.cancelled': (record) => `cancelled ${batch(record)}`,
  'batch.voided': (record) => `voided ${batch(record)}`,
  'batch.expired': (record) => `ended ${batch(record)}, which had expired`,
  'batch.finished': describeFinish,
  ...RULE_SENTENCES,

  'destination.created': describeCreation,
  'destination.updated': (record) => describeChanges(record, `the destination ${place(record)}`),
  'destination.moved': (record) =>
    `moved ${place(record)} from team ${say(record.details.from)} to team ${say(record.details.to)}`,
  'destination.paused': (record) => `paused sending to ${place(record)}`,
  'destination.resumed': (record) => `resumed sending to ${place(record)}`,
  'destination.archived': (record) => `archived the destination ${place(record)}`,
  'destination.restored': (record) => `restored the destination ${place(record)}`,
  'destination.merged': ({ details }) =>
    `merged the placeholder ${say(details.from)} into ${say(details.to)}`,
  'destination.unmerged': ({ details }) =>
    `ended the merge of ${say(details.from)} into ${say(details.to)}`,
  'destination.removed': (record) => `removed the destination ${place(record)}`,
  'destination.tested': describeTest,
  'destination.items_arrived': (record) =>
    `moved ${deadLetters(record.details.total)} from ${say(record.details.from)} to ${place(record)}`,
  'destination.items_lowered': (record) =>
    `lowered ${say(record.details.total)} stored ${record.details.total === 1 ? 'item' : 'items'} at ${place(record)} to ${sensitivity(record.details.to)} sensitivity`,

  'endpoint.created': (record) =>
    `added ${endpoint(record)} for ${join(sayEach(record.details.destinations)) || place(record)}`,
  'endpoint.updated': (record) => describeChanges(record, endpoint(record)),
  'endpoint.disabled': (record) => `disabled ${endpoint(record)}`,
  'endpoint.enabled': (record) => `enabled ${endpoint(record)}`,
  'endpoint.archived': (record) => `archived ${endpoint(record)}`,
  'endpoint.restored': (record) => `restored ${endpoint(record)}`,
  'endpoint.removed': (record) => `removed ${endpoint(record)}`,
  'endpoint.secret_added': (record) => `added a secret to ${endpoint(record)}`,
  'endpoint.secret_removed': (record) => `removed a secret from ${endpoint(record)}`,

  'backup.created': ({ details }) => `wrote a backup with ${deadLetters(details.deadLetters)}`,
  'backup.restored': ({ details }) =>
    `restored this store from the backup of ${say(details.createdAt)}`,

  'alert_channel.created': (record) => `added ${channel(record)}`,
  'alert_channel.updated': (record) => describeChanges(record, channel(record)),
  'alert_channel.removed': (record) => `removed ${channel(record)}`,
  'alert_channel.tested': (record) =>
    `sent a test to ${channel(record)}, which ${record.details.ok ? 'took' : 'did not take'} it`,

  'trace_link.created': ({ details }) => `added the trace link ${say(details.slug)}`,
  'trace_link.updated': (record) =>
    describeChanges(record, `the trace link ${say(record.details.slug)}`),
  'trace_link.removed': ({ details }) => `removed the trace link ${say(details.slug)}`,

  'collector.created': (record) => `added ${collector(record)}`,
  'collector.updated': (record) => describeChanges(record, collector(record)),
  'collector.paused': (record) => `paused ${collector(record)}`,
  'collector.acknowledged': (record) => `acknowledged the failures unseen by ${collector(record)}`,
  'collector.resumed': (record) => `resumed ${collector(record)}`,
  'collector.tested': ({ details }) =>
    `tested a collector’s connection to ${say(details.url)}, which ${details.ok ? 'worked' : 'failed'}`,
  'collector.discovered': ({ details }) =>
    `${details.ok ? 'listed' : 'tried to list'} the queues at ${say(details.url)}`,
  'collector.previewed': (record) => `tried a mapping on the messages of ${collector(record)}`,
  'collector.sampled': ({ details }) =>
    `looked at ${details.count === 1 ? '1 message' : `${say(details.count)} messages`} at ${say(details.url)}, and stored none`,
  'collector.took_back': (record) =>
    `told ${collector(record)} to collect again what was given back`,
  'collector.reread': (record) => `had the stored messages of ${collector(record)} read again`,
  'collector.removed': (record) => `removed ${collector(record)}`,

  'team.created': ({ team }) => `added the team ${team}`,
  'team.updated': (record) => describeChanges(record, `the team ${record.team}`),
  'user.created': ({ details }) => `added ${say(details.email, 'a person')}`,
  'user.updated': (record) => describeChanges(record, say(record.details.email, 'a person')),
  'user.password_changed': ({ actor, details }) =>
    details.email === actor.email
      ? 'changed their password'
      : `set a new password for ${say(details.email, 'a person')}`,
  ...IDENTITY_SENTENCES,
  'user.sign_in_failed': ({ details }) =>
    details.disabled
      ? `gave the password of ${say(details.email, 'someone')}, who is disabled`
      : `gave a wrong password for ${say(details.email, 'an address that has no account')}`,
  'token.created': (record) => `made ${token(record)}${tokenLimits(record)}`,
  'token.revoked': (record) => `revoked ${token(record)}`,

  'audit.exported': ({ details }) =>
    `exported the audit trail as ${details.format === 'csv' ? 'CSV' : 'a signed bundle'}`,
  'access.refused': ({ details }) =>
    `tried ${say(details.method)} ${say(details.path)}, and was refused`,
};

/** What was done, as it reads after the actor's name: "approved the replay of 412 dead letters…". */
export function describeAuditRecord(record: Described): string {
  // During an upgrade, a newer process may have written an action that this one does not know.
  return Object.hasOwn(SENTENCES, record.action) ? SENTENCES[record.action](record) : record.action;
}
