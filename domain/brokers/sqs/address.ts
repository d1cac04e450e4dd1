import type { BrokerAddress } from '../kind';

export const QUEUE_NAME = /^[\w-]{1,80}$|^[\w-]{1,75}\.fifo$/;
const REGION_IN_HOST = /(?:^|\.)sqs(?:-fips)?\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\./;
/** What emulators and other services with this API expect, where they care. */
const DEFAULT_REGION = 'us-east-1';

export interface SqsAddress {
  endpoint: string;
  region: string;
  /** Known when a queue's own URL was given. */
  accountId: string | undefined;
  queue: string;
}

function readQueueUrl(url: string): { accountId?: string; name?: string } {
  const path = URL.canParse(url) ? new URL(url).pathname : '';
  const [, accountId, name] = /^\/(\d+)\/([^/]+)\/?$/.exec(path) ?? [];
  return { accountId, name };
}

/** As opposed to an emulator, or another service with this API. */
export function isAmazons({ url }: BrokerAddress): boolean {
  return /\.(amazonaws\.com(\.cn)?|api\.aws)$/.test(new URL(url).hostname);
}

/** People have a queue's URL at hand more often than its parts, so either field takes one. */
export function readSqsAddress({ url, queue, options }: BrokerAddress): SqsAddress {
  const { origin, hostname } = new URL(url);
  const [inUrl, inQueue] = [readQueueUrl(url), readQueueUrl(queue)];
  return {
    endpoint: origin,
    region: options.region ?? REGION_IN_HOST.exec(hostname)?.[1] ?? DEFAULT_REGION,
    accountId: inQueue.accountId ?? inUrl.accountId,
    queue: inQueue.name ?? (queue || inUrl.name) ?? '',
  };
}
