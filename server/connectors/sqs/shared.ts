import {
  GetQueueAttributesCommand,
  paginateListDeadLetterSourceQueues,
  paginateListQueues,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import pLimit from 'p-limit';
import type { FoundQueue } from '@/domain/brokers/kind';
import { readSqsAddress } from '@/domain/brokers/sqs/address';
import { plural } from '@/domain/common/format';
import { BrokerError, type Connection, type SharedConnection } from '../broker';
import { createClient, explainRefusal, findQueueUrl } from './client';
import { bounded } from './queue';
import { startReading } from './reader';

/** Without a size, SQS gives the first thousand and no way to the rest. */
const PAGE_SIZE = 1000;
const REQUESTS_AT_ONCE = 10;

function nameOf(queueUrl: string): string {
  return queueUrl.slice(queueUrl.lastIndexOf('/') + 1);
}

async function listUrls(client: SQSClient): Promise<string[]> {
  const urls: string[] = [];
  for await (const page of paginateListQueues({ client, pageSize: PAGE_SIZE }, {}, bounded()))
    urls.push(...(page.QueueUrls ?? []));
  return urls;
}

/** The queues whose redrive policy names this one. */
async function listSources(client: SQSClient, QueueUrl: string): Promise<string[]> {
  const paging = { client, pageSize: PAGE_SIZE };
  const sources: string[] = [];
  for await (const page of paginateListDeadLetterSourceQueues(paging, { QueueUrl }, bounded()))
    sources.push(...(page.queueUrls ?? []).map(nameOf));
  return sources.sort();
}

async function describeQueue(client: SQSClient, QueueUrl: string): Promise<FoundQueue> {
  const AttributeNames = ['ApproximateNumberOfMessages', 'RedrivePolicy'] as const;
  const command = new GetQueueAttributesCommand({ QueueUrl, AttributeNames: [...AttributeNames] });
  const { Attributes = {} } = await client.send(command, bounded());
  const found = {
    name: nameOf(QueueUrl),
    depth: Number(Attributes.ApproximateNumberOfMessages ?? 0),
  };
  if (Attributes.RedrivePolicy)
    return { ...found, role: 'in_use', note: 'It has a redrive policy of its own.', sources: [] };
  const sources = await listSources(client, QueueUrl);
  if (sources.length === 0) return { ...found, role: 'unknown', note: null, sources };
  const named = sources.length > 2 ? plural(sources.length, 'queue') : sources.join(' and ');
  return { ...found, role: 'dead_letters', note: `Gets the dead letters of ${named}.`, sources };
}

/** A key may list every queue of its account, and look into only some. */
function describeRefused(name: string, error: unknown): FoundQueue[] {
  if (!(error instanceof BrokerError)) throw error;
  if (error.category === 'configuration') return [];
  if (error.category !== 'authentication') throw error;
  return [{ name, depth: null, role: 'unknown', note: error.message, sources: [] }];
}

export async function connect(connection: Connection): Promise<SharedConnection> {
  const client = createClient(connection);
  const { accountId } = readSqsAddress(connection);
  const limit = pLimit(REQUESTS_AT_ONCE);
  let urls = new Map<string, string>();

  async function describe(name: string): Promise<FoundQueue> {
    const url =
      urls.get(name) ?? (await findQueueUrl(client, { name, accountId }, bounded().abortSignal));
    return describeQueue(client, url).catch(explainRefusal);
  }

  return {
    async listQueues() {
      const listed = await listUrls(client).catch(explainRefusal);
      if (accountId && listed.some((url) => !url.includes(`/${accountId}/`))) {
        const message = `SQS lists only the queues of the key’s own account, which is not ${accountId}.`;
        throw new BrokerError('configuration', message);
      }
      urls = new Map(listed.map((url) => [nameOf(url), url]));
      return [...urls.keys()];
    },
    async describeQueues(names) {
      const found = names.map((name) =>
        limit(() => describe(name)).catch((error: unknown) => describeRefused(name, error)),
      );
      return (await Promise.all(found).finally(limit.clearQueue)).flat();
    },
    openReader: (queue) => startReading(client, { ...connection, queue }),
    close: async () => client.destroy(),
  };
}
