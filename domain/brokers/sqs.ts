import { requiredText } from '../input';
import { sortBrokerHeaders } from './headers';
import type { BrokerKind } from './kind';

export const SQS: BrokerKind = {
  label: 'Amazon SQS',
  removes: true,
  collecting:
    'Collecting deletes messages from this queue, each one only after Nixie has stored it. Anything else that reads the queue will no longer see them.',
  ports: { 'https:': 443, 'http:': 80 },
  urlParameters: [],
  url: { label: 'Endpoint', example: 'https://sqs.eu-west-1.amazonaws.com' },
  queue: { label: 'Dead letter queue', example: 'orders-dlq' },
  options: {
    region: {
      label: 'Region',
      hint: 'Needed only where the endpoint does not name it.',
      example: 'eu-west-1',
      schema: requiredText(50),
      isAddress: true,
    },
    originQueue: {
      label: 'Origin queue',
      hint: 'Where to replay messages that do not say which queue they died in.',
      example: 'orders',
      schema: requiredText(80),
    },
  },
  credentials: {
    accessKeyId: { label: 'Access key id' },
    secretAccessKey: { label: 'Secret access key' },
    sessionToken: { label: 'Session token' },
  },
  replay: {
    text: 'A replay sends the message to this queue, and counts once SQS has accepted it.',
    completion: 'handoff',
    sortHeaders: (headers) => sortBrokerHeaders(headers, () => null),
  },
};
