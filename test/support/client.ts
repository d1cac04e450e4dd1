export interface Reply {
  status: number;
  headers: Headers;
  /** Parsed when it is JSON, and text otherwise. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  body: any;
  bytes: Buffer;
}

type Extra = Record<string, string>;

/** Calls paths under /api/v1. A string or Buffer body is sent as it is, anything else as JSON. */
export interface Caller {
  get(path: string, headers?: Extra): Promise<Reply>;
  post(path: string, body?: unknown, headers?: Extra): Promise<Reply>;
  put(path: string, body?: unknown, headers?: Extra): Promise<Reply>;
  patch(path: string, body?: unknown, headers?: Extra): Promise<Reply>;
  delete(path: string, headers?: Extra): Promise<Reply>;
}

export interface Client extends Caller {
  id: string;
  email: string;
  token: string;
}

function encode(body: unknown) {
  if (body === undefined || typeof body === 'string') return body;
  return body instanceof Uint8Array ? new Uint8Array(body) : JSON.stringify(body);
}

/** With no token, the caller is not signed in. */
export function createCaller(url: string, token?: string): Caller {
  async function call(method: string, path: string, body: unknown, extra?: Extra): Promise<Reply> {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      body: encode(body),
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...extra,
      },
    });
    const { status, headers } = response;
    const bytes = Buffer.from(await response.arrayBuffer());
    const isJson = /^application\/(problem\+)?json/.test(headers.get('content-type') ?? '');
    return {
      status,
      headers,
      bytes,
      // Parsed on demand, since a stored body may be broken whatever its type says.
      get body() {
        return isJson ? JSON.parse(bytes.toString()) : bytes.toString();
      },
    };
  }

  return {
    get: (path, headers) => call('GET', path, undefined, headers),
    post: (path, body, headers) => call('POST', path, body, headers),
    put: (path, body, headers) => call('PUT', path, body, headers),
    patch: (path, body, headers) => call('PATCH', path, body, headers),
    delete: (path, headers) => call('DELETE', path, undefined, headers),
  };
}

export function createClient(url: string, who: Pick<Client, 'id' | 'email' | 'token'>): Client {
  return { ...who, ...createCaller(url, who.token) };
}

/** Trades a password for a token, as a script would. */
export async function signInClient(url: string, email: string, password: string): Promise<Client> {
  const reply = await createCaller(url).post('/tokens', { name: 'Sample token', email, password });
  if (reply.status !== 201) throw new Error(`${email} got no token: ${reply.body.detail}`);
  return createClient(url, { id: reply.body.user.id, email, token: reply.body.token });
}
