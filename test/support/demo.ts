import { createClient } from './client';

/** An API client for one of the demo's sample people, who have no password that anyone knows. */
export async function signInToDemo(url: string, role: string) {
  const cookiesOf = (reply: Response) =>
    reply.headers.getSetCookie().map((one) => one.split(';')[0]);
  const csrf = await fetch(`${url}/api/auth/csrf`);
  const email = `${role}@example.com`;
  const session = await fetch(`${url}/api/auth/callback/demo`, {
    method: 'POST',
    redirect: 'manual',
    headers: { cookie: cookiesOf(csrf).join('; ') },
    body: new URLSearchParams({ ...(await csrf.json()), email }),
  });
  const reply = await fetch(`${url}/api/v1/tokens`, {
    method: 'POST',
    headers: {
      cookie: cookiesOf(session).join('; '),
      origin: url,
      'content-type': 'application/json',
    },
    body: JSON.stringify({ name: 'Sample token' }),
  });
  const { token, user, detail } = await reply.json();
  if (!token) throw new Error(`${email} got no token: ${detail}`);
  return createClient(url, { id: user.id, email, token });
}
