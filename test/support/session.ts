/** What a browser would send back after this reply, as `name=value`. */
export function cookiesOf(reply: Response) {
  return reply.headers.getSetCookie().map((one) => one.split(';')[0]);
}

/** Sends next-auth what its form would. The reply's redirect is not followed. */
export async function postSignIn(url: string, provider: 'credentials' | 'demo', fields: object) {
  const csrf = await fetch(`${url}/api/auth/csrf`);
  return fetch(`${url}/api/auth/callback/${provider}`, {
    method: 'POST',
    redirect: 'manual',
    headers: { cookie: cookiesOf(csrf).join('; ') },
    body: new URLSearchParams({ ...(await csrf.json()), ...fields }),
  });
}
