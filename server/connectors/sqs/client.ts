import { GetQueueUrlCommand, SQSClient, SQSServiceException } from '@aws-sdk/client-sqs';
import { readSqsAddress } from '@/domain/brokers/sqs/address';
import type { Category } from '@/domain/causes/category';
import { refuseArn } from '@/domain/destinations/arn';
import { classifyStatus } from '@/domain/destinations/classify';
import { BrokerError, type Connection } from '../broker';
import { createNodeAgent } from '../http/agents';
import { findCredentials } from './credentials';

// The SDK is pinned, so its notice about later releases is only noise among the log's JSON lines.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

export const REQUEST_TIMEOUT_MS = 15_000;
/** Shorter than a server keeps one, since a send over a connection that is closing has no known outcome. */
const IDLE_CONNECTION_MS = 4000;

/** SQS answers most refusals with a 400, so the name says more than the status. */
const CATEGORY_BY_NAME: [RegExp, Category][] = [
  [/Throttl|OverLimit|LimitExceeded/, 'rate_limited'],
  [/AccessDenied|Token|Signature|Security|UnrecognizedClient|NotAuthorized/, 'authentication'],
  [/DoesNotExist|NonExistentQueue|InvalidAddress|^Kms/i, 'configuration'],
];

/** Every request goes to the collector's own endpoint, whatever a reply or the environment says. */
export function createClient(connection: Connection): SQSClient {
  const { endpoint, region } = readSqsAddress(connection);
  const agent = { keepAlive: true, timeout: IDLE_CONNECTION_MS };
  return new SQSClient({
    endpoint,
    region,
    credentials: findCredentials(connection, region),
    useQueueUrlAsEndpoint: false,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    // The environment could choose `auto`, which asks the metadata service for its region.
    defaultsMode: 'standard',
    // A repeat is the retry policy's to decide.
    maxAttempts: 1,
    // One message whose checksum differs would fail every page that it is in.
    md5: false,
    requestHandler: {
      httpAgent: createNodeAgent('http:', connection, agent),
      httpsAgent: createNodeAgent('https:', connection, agent),
    },
  });
}

/** Throws a refusal with its category, and any other error as it is. */
export function explainRefusal(error: unknown): never {
  if (!(error instanceof SQSServiceException)) throw error;
  const status = error.$metadata.httpStatusCode ?? 0;
  const byName = CATEGORY_BY_NAME.find(([pattern]) => pattern.test(error.name))?.[1];
  // A queue takes a repeat for a new message.
  const byStatus = classifyStatus(status, { idempotent: false, statusMap: {} });
  if (byStatus === 'success' || byStatus === 'already_processed') throw error;
  throw new BrokerError(byName ?? byStatus, `SQS answered ${error.name}: ${error.message}`);
}

export async function findQueueUrl(
  client: SQSClient,
  queue: { name: string; accountId: string | undefined },
  abortSignal: AbortSignal,
): Promise<string> {
  // A message can name any origin.
  const refusal = refuseArn(queue.name);
  if (refusal) throw new BrokerError('configuration', refusal);
  const input = { QueueName: queue.name, QueueOwnerAWSAccountId: queue.accountId };
  const { QueueUrl } = await client
    .send(new GetQueueUrlCommand(input), { abortSignal })
    .catch((error: Error) => {
      if (!/DoesNotExist|NonExistentQueue/.test(error.name)) return explainRefusal(error);
      const message = `SQS has no queue named ${queue.name} that this key may use. Check the name and the region.`;
      throw new BrokerError('configuration', message);
    });
  if (!QueueUrl)
    throw new BrokerError('configuration', 'This address does not answer as SQS does.');
  return QueueUrl;
}
