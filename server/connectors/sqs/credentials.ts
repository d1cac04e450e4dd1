import type { SQSClientConfig } from '@aws-sdk/client-sqs';
import { usesServerIdentity } from '@/domain/brokers/sqs/identity';
import { BrokerError, type Connection } from '../broker';
import { createNodeAgent } from '../http/agents';
import { describeFailure } from '../http/failure';

type Provider = Extract<SQSClientConfig['credentials'], () => unknown>;

const STS_TIMEOUT_MS = 10_000;

function fromKeys({ credentials }: Connection): Provider {
  const ofEnvironment = {
    accessKeyId: process.env.AWS_ACCESS_KEY_ID,
    secretAccessKey: process.env.AWS_SECRET_ACCESS_KEY,
    sessionToken: process.env.AWS_SESSION_TOKEN,
  };
  const given = Object.keys(credentials).length > 0 ? credentials : ofEnvironment;
  const { accessKeyId, secretAccessKey, sessionToken } = given;
  return async () => {
    if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
    throw new BrokerError(
      'authentication',
      'Give an access key id and its secret, choose the server’s identity, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY where Nixie runs.',
    );
  };
}

/** A `BrokerError` also says that no message has left, though it is met in the middle of a send. */
function explaining(lead: string, provider: Provider): Provider {
  return () =>
    provider().catch((error: Error & { $metadata?: { httpStatusCode?: number } }) => {
      if (error instanceof BrokerError) throw error;
      const status = error.$metadata?.httpStatusCode;
      const isRefusal = status
        ? status < 500 && !/Throttl/.test(error.name)
        : error.name === 'CredentialsProviderError';
      const { category, message } = describeFailure(error, false);
      throw new BrokerError(isRefusal ? 'authentication' : category, `${lead}: ${message}`);
    });
}

/** STS is the region's own, or the one in the server's environment. No collector names it. */
async function loadProvider(connection: Connection, region: string): Promise<Provider> {
  const { fromNodeProviderChain, fromTemporaryCredentials } =
    await import('@aws-sdk/credential-providers');
  const clientConfig = {
    region,
    defaultsMode: 'standard' as const,
    requestHandler: {
      httpAgent: createNodeAgent('http:', connection),
      httpsAgent: createNodeAgent('https:', connection),
      requestTimeout: STS_TIMEOUT_MS,
      throwOnRequestTimeout: true,
    },
  };
  const isServer =
    usesServerIdentity(connection) && Object.keys(connection.credentials).length === 0;
  const own = isServer
    ? explaining('The server has no AWS identity to use', fromNodeProviderChain({ clientConfig }))
    : fromKeys(connection);
  const { roleArn: RoleArn, externalId: ExternalId } = connection.options;
  if (RoleArn === undefined) return own;
  const params = { RoleArn, ExternalId, RoleSessionName: 'nixie' };
  const assume = fromTemporaryCredentials({ params, masterCredentials: own, clientConfig });
  return explaining(`The role ${RoleArn} could not be assumed`, assume);
}

/**
 * The SDK's own search, which ends at a cloud's metadata service, runs only where an admin has chosen
 * it. The client keeps what this gives, and asks again some minutes before it expires.
 */
export function findCredentials(connection: Connection, region: string): Provider {
  if (!usesServerIdentity(connection) && connection.options.roleArn === undefined) {
    return fromKeys(connection);
  }
  let loading: Promise<Provider> | undefined;
  return async () => (await (loading ??= loadProvider(connection, region)))();
}
