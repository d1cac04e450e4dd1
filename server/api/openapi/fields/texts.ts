/**
 * What the fields of a request mean, by their dotted paths. A key that starts with an operation's name
 * and a space is for that operation alone. Limits and defaults that the schema has need no repeating.
 */
export type FieldTexts = Record<string, string>;

export function within(parent: string, texts: FieldTexts): FieldTexts {
  return Object.fromEntries(
    Object.entries(texts).map(([path, text]) => [`${parent}.${path}`, text]),
  );
}

export const SLUG =
  'The permanent name, used in addresses: up to 100 letters, digits, dots, dashes and underscores.';
export const DISPLAY_NAME = 'The name that the console shows. The default is the slug.';

export const COMMON: FieldTexts = {
  limit: 'The most items to return in this page.',
  reason: 'Why you are doing this. It is kept in the audit trail.',
  expected:
    'The fields that you are changing, as you last read them. If someone has changed one since, nothing is saved and the reply is a 409 that lists `changedFields`. Secrets cannot be given here.',
  after: 'Only those at or after this RFC 3339 time.',
  before: 'Only those before this RFC 3339 time.',
  maxBytes: 'Return only this many bytes from the start, for a preview.',
};

/** A parameter in a path, by the segment before it. */
export const IN_PATH: FieldTexts = {
  'dead-letters':
    'The dead letter’s `id`, from a list or a report’s reply. It is not the event’s id.',
  imports: 'The `id` that starting the import returned.',
  groups: 'The group’s `id`.',
  merges: 'The `id` of the group that was merged into it.',
  views: 'The saved view’s `id`.',
  batches: 'The batch’s `id`, which drafting it returned.',
  rules: 'The rule’s slug.',
  events: 'The event’s `key`, from the list of events. It is not the sender’s id.',
  destinations: 'The destination’s slug.',
  endpoints: 'The endpoint’s slug.',
  secrets: 'The secret’s `id`, from the endpoint’s `secrets`.',
  collectors: 'The collector’s slug.',
  'alert-channels': 'The alert channel’s slug.',
  'trace-links': 'The trace link’s slug.',
  tokens: 'The token’s `id`, from the list of tokens.',
  users: 'The person’s `id`.',
  teams: 'The team’s slug.',
  services: 'The sample service’s slug.',
};

export function listCodes(values: readonly string[]): string {
  return values.map((value) => `\`${value}\``).join(', ');
}
