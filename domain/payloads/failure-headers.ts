const PREFIXES = [
  // Spring AMQP
  'x-exception-',
  'x-original-(exchange|routingKey)$',
  // MassTransit. With its count of redeliveries, a replay would get none.
  'MT-Fault-',
  'MT-(Reason|Redelivery-Count)$',
  // NServiceBus, as ServiceControl retries
  'NServiceBus\\.(Retries|FailedQ|TimeOfFailure|ExceptionInfo\\.)',
  'ServiceControl\\.EditOf',
  // Rebus
  'rbs2-(error-details|source-queue|delivery-count)$',
  // Spring Kafka. With its count of attempts, a replay would skip the retry topics.
  'kafka_(dlt-|original-|exception-|key-exception-|deliveryAttempt$)',
  'retry_topic-',
  'springDeserializerException(Key|Value)$',
  // Kafka Connect and Streams
  '__(connect|streams)\\.errors\\.',
  // SmallRye
  'dead-letter-(reason|cause|topic|partition|offset|(exception|cause)-class-name)$',
  '(delayed-retry|deserialization-failure)-',
  // Symfony Messenger, which drops a failing message that has been to the failure transport before
  'X-Message-Stamp-Symfony\\\\Component\\\\Messenger\\\\Stamp\\\\(SentToFailureTransport|ErrorDetails|Redelivery|Delay)Stamp$',
];

/** The headers in which a framework tells of a failure. A replay goes without them. */
export const FAILURE_HEADER = new RegExp(`^(${PREFIXES.join('|')})`);
