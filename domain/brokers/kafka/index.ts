import { z } from 'zod';
import { formatNumber } from '../../common/format';
import { requiredText } from '../../common/input';
import type { FieldError } from '../../common/replies';
import { refuseUrl } from '../../destinations/address';
import { QUEUE_COMPLETIONS, type BrokerAddress, type BrokerKind } from '../kind';
import { CA_CERTIFICATE, refuseUnusedCa } from '../tls';
import {
  isInternalTopic,
  isSecure,
  isTopicName,
  KAFKA_PORTS,
  listSeeds,
  nameServer,
  readServers,
  refuseServer,
} from './address';
import { sortKafkaHeaders } from './headers';
import { MECHANISMS, readExtensions, refuseLogin } from './sasl';

const NAME_HELP = 'A topic’s name has up to 249 letters, digits, dots, dashes and underscores';
const topicSchema = requiredText(249)
  .refine(isTopicName, NAME_HELP)
  .refine((name) => !isInternalTopic(name), 'This is one of the cluster’s own topics');

function refuse(address: BrokerAddress): FieldError | null {
  const { url, queue, options } = address;
  if (new URL(url).pathname.length > 1)
    return { field: 'url', message: 'Give only the host and the port, and the topic apart' };
  if (options.clientCertificate !== undefined && !isSecure(address)) {
    const message = 'It is used only with TLS. Start the URL with kafkas://';
    return { field: 'options.clientCertificate', message };
  }
  if (options.retryTopic === queue) {
    const message = 'A replay would come straight back from this topic';
    return { field: 'options.retryTopic', message };
  }
  const ofQueue = { field: 'queue', message: queue === '' ? 'Required' : NAME_HELP };
  return refuseUnusedCa(address, 'kafkas:') ?? (isTopicName(queue) ? null : ofQueue);
}

const refuseAccess: BrokerKind['refuseAccess'] = (address, credentialNames, allowHosts) => {
  const { brokers = '', tokenUrl } = address.options;
  const ofBroker = readServers(brokers)
    ?.map((server) => refuseServer(server, allowHosts))
    .find(Boolean);
  if (ofBroker) return { field: 'options.brokers', message: ofBroker };
  const ofToken = tokenUrl && refuseUrl(tokenUrl, allowHosts);
  if (ofToken) return { field: 'options.tokenUrl', message: ofToken };
  return refuseLogin(address, credentialNames);
};

/** The count is of offsets, some of which may have held a transaction's marker or a compacted record. */
function describeMissed(count: number, wasMadeAnew: boolean): string {
  const records =
    count === 1 ? '1 record was deleted' : `Up to ${formatNumber(count)} records were deleted`;
  const overtaken = `${records} from Kafka before Nixie could read ${count === 1 ? 'it' : 'them'}. Check the topic’s retention.ms and retention.bytes.`;
  const anew =
    'A topic was made anew or cut short, and is read again from its start. Any records that Nixie had not yet read are gone.';
  return [count > 0 && overtaken, wasMadeAnew && anew].filter(Boolean).join(' ');
}

export const KAFKA: BrokerKind = {
  label: 'Kafka',
  summary: 'A dead letter topic. Replays go to the topic that each record failed in.',
  removes: false,
  isLog: true,
  collecting:
    'Collecting removes nothing and joins no consumer group: Nixie reads the topic from its start, and keeps its own offsets.',
  ports: KAFKA_PORTS,
  urlParameters: [],
  url: {
    label: 'Broker URL',
    hint: 'One broker of the cluster: kafka://, or kafkas:// for TLS.',
    example: 'kafkas://kafka-1.example.com:9093',
  },
  queue: { label: 'Dead letter topic', example: 'orders.DLT' },
  options: {
    saslMechanism: {
      label: 'SASL mechanism',
      hint: 'PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER. Needed with a password or a token.',
      schema: z
        .string()
        .trim()
        .toUpperCase()
        .pipe(z.enum(MECHANISMS, `Must be one of: ${MECHANISMS.join(', ')}`)),
      isUsual: true,
      keepsCursor: true,
    },
    brokers: {
      label: 'Further brokers',
      hint: 'Of the same cluster, to ask when the first is away.',
      example: 'kafka-2.example.com:9093, kafka-3.example.com:9093',
      schema: requiredText(2000).refine(
        (list) => readServers(list) !== null,
        'Write each as host:port, with commas between them',
      ),
      isAddress: true,
      keepsCursor: true,
      getsCredentials: true,
    },
    originQueue: {
      label: 'Origin topic',
      hint: 'Where to replay records that do not say which topic they failed in. Those already stored move there too.',
      example: 'orders',
      schema: topicSchema,
    },
    retryTopic: {
      label: 'Retry topic',
      hint: 'Where to replay all records from now on, whichever topic they failed in. Only the consumers of this topic then see a replay.',
      example: 'orders.retry',
      schema: topicSchema,
      keepsCursor: true,
    },
    caCertificate: CA_CERTIFICATE,
    clientCertificate: {
      label: 'Client certificate',
      hint: 'In PEM, where the brokers ask for one. Its key goes in Client key.',
      schema: requiredText(10_000).refine(
        (text) => text.includes('-----BEGIN CERTIFICATE-----') && !text.includes('PRIVATE KEY'),
        'Give the certificate alone, from -----BEGIN CERTIFICATE----- on',
      ),
      multiline: true,
      keepsCursor: true,
    },
    tokenUrl: {
      label: 'Token URL',
      hint: 'For OAUTHBEARER. Nixie asks here for tokens, with the user name and password as its client id and secret.',
      example: 'https://login.example.com/oauth2/token',
      schema: requiredText(2000),
      keepsCursor: true,
      getsCredentials: true,
    },
    tokenScope: { label: 'Token scope', schema: requiredText(1000), keepsCursor: true },
    saslExtensions: {
      label: 'SASL extensions',
      hint: 'Sent with the token.',
      example: 'logicalCluster=lkc-1, identityPoolId=pool-1',
      schema: requiredText(1000).refine(
        (text) => readExtensions(text) !== null,
        'Write each as name=value, with commas between them',
      ),
      keepsCursor: true,
    },
  },
  credentials: {
    username: { label: 'User name' },
    password: { label: 'Password' },
    token: { label: 'Token', hint: 'For OAUTHBEARER with no token URL.' },
    clientKey: { label: 'Client key', hint: 'Of the client certificate, in PEM.' },
  },
  refuse,
  refuseAccess,
  describeMissed,
  locate: (address) => ({
    servers: listSeeds(address).map(nameServer),
    space: '',
    queue: address.queue,
  }),
  discovery: {
    noun: 'topic',
    hint: 'Nixie lists the topics that this user may describe, and marks those named as dead letter topics are.',
    examplePattern: '*.DLT',
    longestRestMs: 5000,
  },
  replay: {
    text: 'A replay writes the record to this topic with its key and partition, and counts once every in-sync replica has it. Every consumer group of the topic will see it.',
    completions: QUEUE_COMPLETIONS,
    reachesEveryGroup: true,
    isReserved: isInternalTopic,
    sortHeaders: sortKafkaHeaders,
  },
};
