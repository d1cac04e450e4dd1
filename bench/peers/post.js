import { Pool } from 'undici';

/**
 * Gives the peers' job: one POST, which fails unless the reply is 200. It uses undici's lowest
 * interface, so that as little as possible of a peer's time is spent in code written here.
 */
export function createPost(receiverUrl) {
  const pool = new Pool(new URL(receiverUrl).origin);
  return ({ id, body }) =>
    new Promise((resolve, reject) => {
      const headers = { 'content-type': 'application/json', 'webhook-id': id };
      pool.dispatch(
        { method: 'POST', path: '/', headers, body },
        {
          onRequestStart() {},
          onResponseStart(_, status) {
            if (status !== 200) reject(new Error(`The receiver answered ${status}.`));
          },
          onResponseData() {},
          onResponseEnd: () => resolve(),
          onResponseError: (_, error) => reject(error),
        },
      );
    });
}
