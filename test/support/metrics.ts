import { expect } from 'vitest';

export function fetchMetrics(url: string, token?: string) {
  return fetch(`${url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
}

/** `sum` adds up the series of a name that have these labels, and is undefined if there is none. */
export async function scrape(url: string, token: string) {
  const reply = await fetchMetrics(url, token);
  const text = await reply.text();
  expect(reply.status, text).toBe(200);
  const lines = text.split('\n').filter((line) => line && !line.startsWith('#'));

  function sum(name: string, labels = {}) {
    const found = lines.filter(
      (line) =>
        line.split(/[{ ]/)[0] === name &&
        Object.entries(labels).every(([label, value]) => line.includes(`${label}="${value}"`)),
    );
    const values = found.map((line) => Number(line.split(' ').at(-1)));
    return values.length > 0 ? values.reduce((a, b) => a + b) : undefined;
  }
  return { text, lines, sum };
}
