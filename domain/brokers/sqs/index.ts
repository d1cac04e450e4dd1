import { requiredText } from '../../common/input';
import type { FieldError } from '../../common/replies';
import { refuseArn } from '../../destinations/arn';
import { QUEUE_COMPLETIONS, type BrokerAddress, type BrokerKind, type Place } from '../kind';
import { isKeeping, REMOVE_OPTION } from '../removal';
import { QUEUE_NAME, readSqsAddress } from './address';
import { sortReturnedSqsHeaders, sortSqsHeaders } from './headers';
import { IDENTITY_OPTIONS, refuseIdentity } from './identity';

const NAME_HELP =
  'A queue’s name has up to 80 letters, digits, dashes and underscores, and perhaps .fifo';

const INSTEAD_OF_KEEPING =
  'Let it remove them, and give them back to undo a trial. Or have what fills the queue send to a second, standard queue as well, and collect from that.';

export const FIFO_RISK = 'In a FIFO queue, a message that stays hides the rest of its group.';

function refuse(address: BrokerAddress): FieldError | null {
  const { queue, endpoint } = readSqsAddress(address);
  if (queue === '')
    return { field: 'queue', message: 'Name the queue, or give its URL as the endpoint' };
  if (!QUEUE_NAME.test(queue)) return { field: 'queue', message: refuseArn(queue) ?? NAME_HELP };
  if (URL.canParse(address.queue) && new URL(address.queue).origin !== endpoint) {
    return { field: 'queue', message: 'This queue’s URL is not at the endpoint' };
  }
  if (isKeeping(address) && queue.endsWith('.fifo'))
    return { field: 'options.remove', message: `${FIFO_RISK} ${INSTEAD_OF_KEEPING}` };
  if (address.options.originQueue !== queue) return null;
  return {
    field: 'options.originQueue',
    message: 'A replay would come straight back from this queue',
  };
}

function locate(address: BrokerAddress): Place {
  const { region, accountId, queue } = readSqsAddress(address);
  const account = accountId ?? address.options.roleArn?.split(':')[4] ?? null;
  // AWS has several names for one region's endpoint.
  const isAws = new URL(address.url).hostname.endsWith('.amazonaws.com');
  return { servers: isAws ? ['amazonaws.com'] : [], space: region, account, queue };
}

export const SQS: BrokerKind = {
  label: 'Amazon SQS',
  summary: 'A standard or FIFO dead letter queue. Replays go to its source queue.',
  removes: true,
  borrowsCredentials: true,
  collecting:
    'Collecting deletes messages from this queue, each one only after Nixie has stored it. Anything else that reads the queue will no longer see them.',
  keeping: {
    text: 'Collecting deletes nothing. Nixie receives each message, stores it once, and makes it visible again, which adds to its receive count. A replay sends a copy, and leaves the message here too. This needs a standard queue with no redrive policy of its own.',
    instead: INSTEAD_OF_KEEPING,
  },
  giveBack: {
    text: 'SQS gives it a new id, time and receive count, and no longer knows its source queue, so a redrive must name one. The collector leaves it there. It stops reading a FIFO queue, or one with a redrive policy, until that is empty.',
    sortHeaders: sortReturnedSqsHeaders,
    unstable: /^:traceHeader$/,
  },
  ports: { 'https:': 443, 'http:': 80 },
  urlParameters: [],
  url: {
    label: 'Endpoint',
    hint: 'Or the dead letter queue’s own URL.',
    example: 'https://sqs.eu-west-1.amazonaws.com',
  },
  queue: {
    label: 'Dead letter queue',
    hint: 'Not needed if the URL above names it.',
    example: 'orders-dlq',
  },
  options: {
    region: {
      label: 'Region',
      hint: 'Needed only where the endpoint does not name it.',
      example: 'eu-west-1',
      schema: requiredText(50).regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'Write it as in eu-west-1'),
      isAddress: true,
    },
    originQueue: {
      label: 'Origin queue',
      hint: 'Where to replay messages that do not say which queue they died in. Those already stored move there too.',
      example: 'orders',
      schema: requiredText(2048).regex(QUEUE_NAME, {
        error: ({ input }) => refuseArn(String(input)) ?? NAME_HELP,
      }),
    },
    remove: REMOVE_OPTION,
    ...IDENTITY_OPTIONS,
  },
  credentials: {
    accessKeyId: {
      label: 'Access key id',
      hint: 'With no key, Nixie signs as the server, which takes an admin of all teams.',
    },
    secretAccessKey: { label: 'Secret access key' },
    sessionToken: { label: 'Session token', hint: 'Only for a temporary key.' },
  },
  refuse: (address) => refuse(address) ?? refuseIdentity(address.options),
  locate,
  discovery: {
    noun: 'queue',
    hint: 'Nixie reads the redrive policies, so the key needs ListQueues and ListDeadLetterSourceQueues.',
    examplePattern: '*-dlq',
    longestRestMs: 30_000,
  },
  replay: {
    text: 'A replay sends the message to this queue, and counts once SQS has accepted it.',
    completions: QUEUE_COMPLETIONS,
    sortHeaders: sortSqsHeaders,
  },
};
