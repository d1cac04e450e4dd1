import type { MaskPolicy } from '../masking/policy';
import { encodeText } from '../payloads/body';
import { readErrorAttributes, readEventBridgeAttributes } from './readers/aws-attributes';
import { readCelery } from './readers/celery';
import { readEventBridgeEvent } from './readers/eventbridge';
import { readKafka } from './readers/kafka';
import { readLambdaRecord } from './readers/lambda-record';
import { readLaravel } from './readers/laravel';
import { readMassTransit } from './readers/masstransit';
import { readNServiceBus } from './readers/nservicebus';
import { readRebus } from './readers/rebus';
import { readServiceBus } from './readers/service-bus';
import { readSidekiq } from './readers/sidekiq';
import { readSns } from './readers/sns';
import { readSpringAmqp } from './readers/spring-amqp';
import { readSymfony } from './readers/symfony';
import type { FrameworkReader, Reading } from './reading';
import { MessageView } from './view';

/** The nearest to the failure comes first: the consumer's framework, then the broker, then the envelope. */
const READERS: FrameworkReader[] = [
  readMassTransit,
  readNServiceBus,
  readRebus,
  readSymfony,
  readSpringAmqp,
  readKafka,
  readCelery,
  readSidekiq,
  readLaravel,
  readErrorAttributes,
  readEventBridgeAttributes,
  readServiceBus,
  readLambdaRecord,
  readSns,
  readEventBridgeEvent,
];

/** Adds what `later` knows and `first` does not. Of two errors the first is the failure, with all that is said of it. */
function combine(first: Reading, later: Reading | undefined): Reading {
  if (!later) return first;
  const { id, type, time } = later;
  const known = Object.entries(first).filter(([, value]) => value !== undefined);
  return {
    ...(first.error && later.error ? { id, type, time } : later),
    ...Object.fromEntries(known),
  };
}

export function readFrameworks(message: MessageView): Reading {
  return READERS.map((read) => read(message)).reduce<Reading>(combine, {});
}

/**
 * The body and the policy by which to find the values that error text must lose. Where the error
 * is itself hidden in the body, it would otherwise lose all of its own words.
 */
export function sparingError(body: Uint8Array, given: MaskPolicy): [Uint8Array, MaskPolicy] {
  const policy = given.maskPaths.length > 0 ? { ...given, sparesErrors: true } : given;
  if (!policy.hideAll) return [body, policy];
  const { errorPaths, innerMessage } = readFrameworks(new MessageView([], body));
  if (innerMessage && policy.undecided) return [encodeText(JSON.stringify(innerMessage)), policy];
  return [
    body,
    errorPaths ? { ...policy, visiblePaths: [...policy.visiblePaths, ...errorPaths] } : policy,
  ];
}
