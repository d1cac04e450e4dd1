import { createClient } from './client';
import { cookiesOf, postSignIn } from './session';

/** An API client for one of the demo's sample people, who have no password that anyone knows. */
export async function signInToDemo(url: string, role: string) {
  const email = `${role}@example.com`;
  const session = await postSignIn(url, 'demo', { email });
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
