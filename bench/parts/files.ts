import assert from 'node:assert/strict';
import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { spawnNixie } from '@/test/support/process';
import { DESTINATION } from '../support/events';
import { figure, printHeading, printTable } from '../support/markdown';
import { withNixie } from '../support/nixie';
import type { Bench } from '../support/start';
import { megabytesOf, watchMemory } from '../support/usage';

const ROWS = 100_000;
const LINE_BYTES = 1000;

function* lines(count: number) {
  for (let n = 0; n < count; n += 1) {
    const line = JSON.stringify({
      destination: DESTINATION,
      event: { source: 'shop', id: `evt_${n}`, type: 'invoice.paid', body: { n, note: '' } },
      failure: { status: 503, message: `timed out after ${n % 900} ms`, attempts: 8 },
    });
    yield `${line.replace('""', `"${'x'.repeat(LINE_BYTES - line.length - 1)}"`)}\n`;
  }
}

export function measureFiles(bench: Bench) {
  const count = bench.size(ROWS);
  return withNixie(bench, { engine: 'PostgreSQL' }, async ({ store, server, operator }) => {
    const [input, output] = ['in', 'out'].map((name) =>
      join(store.location.dataDir, `${name}.jsonl`),
    );
    await pipeline(lines(count), createWriteStream(input));
    assert.equal((await stat(input)).size, count * LINE_BYTES);
    const rows = [];

    async function run(args: string[]) {
      await store.settle();
      const env = { NIXIE_URL: server.url, NIXIE_TOKEN: operator.token };
      const { child, exited } = spawnNixie({ args, env });
      const { result, seconds, memory } = await watchMemory(
        { command: () => megabytesOf(child.pid), server: () => megabytesOf(server.pid) },
        () => exited,
      );
      assert.equal(result.code, 0, result.output);
      const cells = memory.map(({ byQuarter }) => byQuarter.map((mb) => figure(mb)).join(', '));
      rows.push([`\`${args[0]}\``, figure(seconds, 1), ...cells]);
      return result.output;
    }

    await run(['import', input]);
    assert.equal((await operator.get('/dead-letters/summary')).total, count);
    const said = await run(['export', 'state:open', '-o', output]);
    assert(said.includes(figure(count)), said);

    printHeading(`A file of ${figure((count * LINE_BYTES) / 1e6)} MB, in ${figure(count)} lines`);
    printTable(['Command', 'Seconds', 'Its MB by quarter', 'The server’s MB by quarter'], rows);
  });
}
