import { z } from 'zod';
import type { Category } from '@/domain/causes/category';
import { classifyStatus } from '@/domain/destinations/classify';
import { BrokerError, type Connection } from '../broker';
import { createDispatcher } from '../http/agents';
import { exchange } from '../http/exchange';
import { describeFailure } from '../http/failure';
import { createTokenSource } from './token';

const TIMEOUT_MS = 15_000;
/** Pub/Sub holds a pull's reply to 10 MB, before base64. */
const MAX_REPLY_BYTES = 64 * 1024 * 1024;

/** Where Google's name for a refusal says more than its status. */
const CATEGORY_BY_CODE: Record<string, Category> = {
  FAILED_PRECONDITION: 'configuration',
  ABORTED: 'downstream_unavailable',
  CANCELLED: 'outcome_unknown',
  INTERNAL: 'outcome_unknown',
  UNKNOWN: 'outcome_unknown',
};

const errorSchema = z.object({
  error: z.object({ status: z.string(), message: z.string().optional() }),
});

/** Pub/Sub itself has said no. `code` is such as `NOT_FOUND`. */
export class Refusal extends BrokerError {
  constructor(
    readonly code: string,
    ...rest: ConstructorParameters<typeof BrokerError>
  ) {
    super(...rest);
  }
}

/** For `catch`: gives null for one of these refusals, and throws anything else. */
export function nullIf(...codes: string[]): (error: unknown) => null {
  return (error) => {
    if (error instanceof Refusal && codes.includes(error.code)) return null;
    throw error;
  };
}

interface Call {
  /** Such as `projects/shop/topics/orders`. */
  name: string;
  /** Follows the name, as `:publish` does. */
  suffix?: string;
  /** With one, it is a POST. */
  body?: object;
  timeoutMs?: number;
}

export interface Client {
  call<Reply>(call: Call, reply: z.ZodType<Reply>): Promise<Reply>;
  close(): Promise<void>;
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

function toFailure(status: number, reply: unknown, name: string): BrokerError {
  // A topic takes a repeat for a new message.
  const meaning = classifyStatus(status, { idempotent: false, statusMap: {} });
  if (meaning === 'success' || meaning === 'already_processed')
    return new BrokerError('outcome_unknown', 'The reply was cut short, or is not Pub/Sub’s.');
  const { error } = errorSchema.safeParse(reply).data ?? {};
  if (!error)
    return new BrokerError(meaning, `The endpoint answered ${status}, and not as Pub/Sub does.`);
  const words = [`Pub/Sub answered ${error.status} for ${name}`, error.message].filter(Boolean);
  return new Refusal(error.status, CATEGORY_BY_CODE[error.status] ?? meaning, words.join(': '));
}

/** Every request goes to the collector's own endpoint, and none is repeated. */
export function createClient({ url, credentials, lookup }: Connection): Client {
  const { origin } = new URL(url);
  const agent = createDispatcher({ lookup }, { headersTimeout: 0, bodyTimeout: 0 });
  const { serviceAccountKey } = credentials;
  const readToken = serviceAccountKey === undefined ? null : createTokenSource(serviceAccountKey);

  return {
    async call({ name, suffix = '', body, timeoutMs = TIMEOUT_MS }, schema) {
      const request = {
        origin,
        path: `/v1/${encodeURI(name).replaceAll('+', '%2B')}${suffix}`,
        method: body ? 'POST' : 'GET',
        headers: {
          'content-type': 'application/json',
          'user-agent': 'Nixie',
          ...(readToken && { authorization: `Bearer ${readToken()}` }),
        },
        body: body && JSON.stringify(body),
      };
      const limits = { maxBytes: MAX_REPLY_BYTES, bodyWaitMs: timeoutMs };
      const result = await exchange(agent, request, timeoutMs, limits);
      if (result.kind === 'failed') {
        const { category, message } = describeFailure(result.error, result.left);
        throw new BrokerError(category, message);
      }
      const reply = parseJson(result.body);
      const read = result.status === 200 ? schema.safeParse(reply) : null;
      if (read?.success) return read.data;
      throw toFailure(result.status, reply, name);
    },
    close: () => agent.destroy(),
  };
}
