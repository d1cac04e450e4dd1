import { createWriteStream } from 'node:fs';
import { mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase, startCluster } from '../test/support/cluster';
import { bodyOf } from '../test/support/incident';
import { signInAdmin, spawnNixie, startNixieProcess, WITH_ADMIN } from '../test/support/process';

const MEGABYTES = Number(process.env.IMPORT_MB ?? 100);
const LINE_BYTES = 1000;
const ROWS = (MEGABYTES * 1_000_000) / LINE_BYTES;

function* lines() {
  for (let n = 0; n < ROWS; n += 1) {
    const line = JSON.stringify({
      destination: 'billing',
      event: { source: 'shop', id: `evt_${n}`, type: 'invoice.paid', body: { n, note: '' } },
      failure: { status: 503, message: `timed out after ${n % 900} ms`, attempts: 8 },
    });
    yield `${line.replace('""', `"${'x'.repeat(LINE_BYTES - line.length - 1)}"`)}\n`;
  }
}

/** Resident memory in MB, as Linux tells it; 0 once the process has ended. */
async function memoryOf({ child }) {
  const status = await readFile(`/proc/${child.pid}/status`, 'utf8').catch(() => '');
  return Math.round(Number(/VmRSS:\s+(\d+)/.exec(status)?.[1] ?? 0) / 1000);
}

function peakByQuarter(samples) {
  const at = (quarter) => Math.round((samples.length * quarter) / 4);
  return [0, 1, 2, 3].map((n) => Math.max(0, ...samples.slice(at(n), at(n + 1)))).join(', ');
}

test(`a file of ${MEGABYTES} MB`, async () => {
  const folder = await mkdtemp(join(tmpdir(), 'nixie-import-'));
  const cluster = await startCluster({ durable: true });
  const DATABASE_URL = (await createDatabase(cluster.url)).url;
  const server = await startNixieProcess({
    env: { ...WITH_ADMIN, DATABASE_URL, NIXIE_DATA_DIR: join(folder, 'data') },
  });
  onTestFinished(async () => {
    await server.stop();
    await Promise.all([cluster.stop(), rm(folder, { recursive: true })]);
  });
  const admin = await signInAdmin(server.url);
  bodyOf(await admin.post('/destinations', { slug: 'billing', url: `${server.url}/unused` }));
  const [input, output] = [join(folder, 'in.jsonl'), join(folder, 'out.jsonl')];
  await pipeline(lines(), createWriteStream(input));
  expect((await stat(input)).size).toBe(MEGABYTES * 1_000_000);

  async function measure(args) {
    const startedAt = performance.now();
    const command = spawnNixie({ args, env: { NIXIE_URL: server.url, NIXIE_TOKEN: admin.token } });
    const samples = { command: [], server: [] };
    while (!(await Promise.race([command.exited, delay(250)]))) {
      samples.command.push(await memoryOf(command));
      samples.server.push(await memoryOf(server));
    }
    const { code, output: said } = await command.exited;
    expect(code, said).toBe(0);
    console.log(
      `${args[0]} of ${ROWS} rows: ${((performance.now() - startedAt) / 1000).toFixed(1)} s`,
    );
    for (const [name, taken] of Object.entries(samples)) {
      console.log(`  most memory of the ${name} in each quarter: ${peakByQuarter(taken)} MB`);
    }
    return said;
  }

  await measure(['import', input]);
  expect(bodyOf(await admin.get('/dead-letters/summary')).total).toBe(ROWS);
  expect(await measure(['export', 'state:open', '-o', output])).toContain(
    ROWS.toLocaleString('en'),
  );
});
