import { defaultAlerts, SMTP_PORTS } from '@/domain/setup/alert-channel';
import { TRACE_VALUES } from '@/domain/setup/trace-link';
import { RULE } from './batches';
import { DESTINATION } from './destinations';
import { COLLECTOR, ENDPOINT } from './sources';
import { listCodes, SLUG, within, type FieldTexts } from './texts';

const ALL_TEAMS = 'Null, the default, means all teams and takes an admin for all teams.';

const CHANNEL: FieldTexts = {
  slug: SLUG,
  kind: 'Where the alerts go. It cannot be changed.',
  team: `The team whose alerts it gets. ${ALL_TEAMS}`,
  alerts: `The kinds of alert that it gets. The default is all but \`incident.closed\`, or for PagerDuty ${listCodes(defaultAlerts('pagerduty'))}.`,
  disabled: 'With true, nothing is sent and waiting alerts are cancelled. The default is false.',
  url: 'The address to post to, which `slack`, `teams` and `webhook` need. For `pagerduty` it is a relay, in place of `region`.',
  secret:
    'For `webhook`, the Standard Webhooks secret that signs each alert: base64, usually after `whsec_`.',
  routingKey: 'For `pagerduty`, the 32-character key of an Events API v2 integration.',
  region: 'For `pagerduty`, the account’s service region. The default is `us`.',
  host: 'For `email`, the SMTP server.',
  port: `For \`email\`. The default is ${SMTP_PORTS.starttls} with \`starttls\`, ${SMTP_PORTS.tls} with \`tls\` and ${SMTP_PORTS.none} with \`none\`.`,
  security:
    'For `email`. `starttls`, the default, and `tls` need a valid certificate. `none` sends everything unencrypted.',
  username: 'For `email`, given together with `password`. Null removes both.',
  password: 'For `email`, the SMTP password. It is never returned.',
  from: 'For `email`, the sender’s address.',
  to: 'For `email`, the recipients’ addresses.',
  keepSecrets: 'Lets the stored secret, key or password follow the channel to another server.',
};

export const ALERTS: FieldTexts = {
  ...CHANNEL,
  channel: 'Only the alerts of this channel.',
  state: 'Only the alerts whose delivery is in this state.',
};

export const TRACE_LINK: FieldTexts = {
  slug: SLUG,
  name: 'The text of the link. The default is the slug.',
  url: `An \`http\` or \`https\` template, with one or more of these after the host: ${listCodes(TRACE_VALUES.map((name) => `{${name}}`))}. Operators see all of it, so put no secret in it.`,
  team: `The team whose items get the link. ${ALL_TEAMS}`,
};

export const TEAM: FieldTexts = { slug: SLUG, name: 'The name that the console shows.' };

const ENTRIES = 'An entry that exists already needs only its `slug` and the fields to set.';
const ARCHIVED = 'With true it is archived, and with false it is restored.';

export const CONFIGURATION: FieldTexts = {
  teams: 'The teams to add or rename.',
  destinations: `The destinations to add or change. ${ENTRIES}`,
  endpoints: `The endpoints to add or change. ${ENTRIES}`,
  collectors: `The collectors to add or change. ${ENTRIES}`,
  rules: `The rules to add or change. ${ENTRIES}`,
  alertChannels: `The alert channels to add or change. ${ENTRIES}`,
  traceLinks: `The trace links to add or change. ${ENTRIES}`,
  ...within('teams', TEAM),
  ...within('destinations', { ...DESTINATION, archived: ARCHIVED }),
  ...within('endpoints', { ...ENDPOINT, archived: ARCHIVED }),
  ...within('collectors', COLLECTOR),
  ...within('rules', RULE),
  ...within('alertChannels', CHANNEL),
  ...within('traceLinks', TRACE_LINK),
  dryRun: 'Return what would change, and change nothing.',
  sample:
    'In a dry run, also look at a few messages of each collector that would be added or changed.',
  planHash: 'The `planHash` of a dry run. If the changes are no longer the same, none is made.',
};

export const DEMO: FieldTexts = {
  broken: 'Whether the sample service fails the events that it is sent.',
};
