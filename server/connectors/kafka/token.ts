import { request } from 'undici';
import { z } from 'zod';
import { refuseUrl } from '@/domain/destinations/address';
import { BrokerError, type Connection } from '../broker';
import { createDispatcher } from '../http/agents';
import { describeFailure } from '../http/failure';

const TIMEOUT_MS = 8000;
const MAX_REPLY_BYTES = 256 * 1024;

const grantSchema = z.object({
  access_token: z.string().min(1),
  expires_in: z.coerce.number().catch(0),
});
/** Only the code is quoted, since a description may repeat what was sent. */
const refusalSchema = z.object({ error: z.string().regex(/^[a-z_]{1,40}$/) });

export interface Token {
  value: string;
  lifetimeMs: number;
}

async function post(connection: Connection, url: string): Promise<[number, unknown]> {
  const { credentials, options, lookup } = connection;
  const pair = Buffer.from(`${credentials.username}:${credentials.password}`);
  const form = new URLSearchParams({ grant_type: 'client_credentials' });
  if (options.tokenScope) form.set('scope', options.tokenScope);
  const dispatcher = createDispatcher({ lookup }, { maxResponseSize: MAX_REPLY_BYTES });
  try {
    const { statusCode, body } = await request(url, {
      dispatcher,
      signal: AbortSignal.timeout(TIMEOUT_MS),
      method: 'POST',
      headers: {
        authorization: `Basic ${pair.toString('base64')}`,
        'content-type': 'application/x-www-form-urlencoded',
        accept: 'application/json',
      },
      body: form.toString(),
    });
    return [statusCode, await body.json().catch(() => null)];
  } catch (error) {
    const { category, message } = describeFailure(error as Error, false);
    throw new BrokerError(category, `The token URL gave no answer: ${message}`);
  } finally {
    await dispatcher.destroy();
  }
}

/** OAuth's grant for client credentials. No redirect is followed. */
export async function requestToken(connection: Connection, url: string): Promise<Token> {
  const refusal = refuseUrl(url, connection.allowHosts);
  if (refusal) throw new BrokerError('configuration', `The token URL is refused: ${refusal}`);
  const [status, reply] = await post(connection, url);
  const grant = grantSchema.safeParse(reply).data;
  if (status === 200 && grant)
    return { value: grant.access_token, lifetimeMs: grant.expires_in * 1000 };

  const code = refusalSchema.safeParse(reply).data?.error;
  const message = `The token URL answered ${status}${code ? ` (${code})` : ''}, with no token.`;
  if (status >= 500 || status === 429) throw new BrokerError('downstream_unavailable', message);
  const isDenied = [400, 401, 403].includes(status);
  throw new BrokerError(isDenied ? 'authentication' : 'configuration', message);
}
