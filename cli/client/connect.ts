import { createApi, type Api } from './api';
import { CommandError } from './exit';
import { readLogin } from './login-file';

export const DEFAULT_URL = 'http://127.0.0.1:3000';

export const CONNECTION_HELP = `
The server is NIXIE_URL and the token NIXIE_TOKEN, or what “nixie login” saved.`;

/** Any address copied from the console will do. */
export function parseServerUrl(text: string): string {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new CommandError('invalid', `The server’s address must look like ${DEFAULT_URL}.`);
}

/** The API of the server that the environment, or else the saved login, names. */
export function connect(): Api {
  const { NIXIE_URL, NIXIE_TOKEN } = process.env;
  const login = NIXIE_URL && NIXIE_TOKEN ? undefined : readLogin();
  const url = parseServerUrl(NIXIE_URL || login?.url || DEFAULT_URL);
  // A saved token goes only to the server that it came from.
  const token = NIXIE_TOKEN?.trim() || (login?.url === url ? login.token : undefined);
  if (token) return createApi(url, token);
  throw new CommandError(
    'refused',
    `You are not signed in to ${url}. Run “nixie login”, or set NIXIE_TOKEN.`,
  );
}
