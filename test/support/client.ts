/** Calls the API of a running server. Each verb gives the parsed reply, or throws unless it is 2xx. */
export function createClient(url: string, token?: string) {
  /** Gives the reply whatever its status. A string is sent as it is, and anything else as JSON. */
  const send = (method: string, path: string, body?: unknown) =>
    fetch(`${url}/api/v1${path}`, {
      method,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });

  const verb = (method: string) => async (path: string, body?: unknown) => {
    const reply = await send(method, path, body);
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path} answered ${reply.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };

  return {
    send,
    get: verb('GET'),
    post: verb('POST'),
    put: verb('PUT'),
    patch: verb('PATCH'),
    delete: verb('DELETE'),
  };
}

export type Client = ReturnType<typeof createClient>;

export async function createToken(url: string, { email, password }): Promise<string> {
  const { token } = await createClient(url).post('/tokens', { name: 'Tests', email, password });
  return token;
}
