import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';

/** A record as kcat prints it. Its text has one character for each byte. */
export interface Printed {
  partition: number;
  offset: number;
  ts: number;
  key: string | null;
  payload: string | null;
  /** Names and values take turns. */
  headers?: (string | null)[];
}

const PRINT_ALL = ['-C', '-J', '-u', '-q', '-o', 'beginning', '-X', 'fetch.wait.max.ms=20'];

/** librdkafka's mock cluster. It lives in a producer, and so ends with this process at the latest. */
export async function startMock(brokerCount = 1) {
  const args = ['-P', '-b', 'unused', '-t', 'mock', '-X', `test.mock.num.brokers=${brokerCount}`];
  const child = spawn('kcat', args, { stdio: ['pipe', 'ignore', 'pipe'] });
  const ports = await new Promise<number[]>((resolve, reject) => {
    child.once('error', () => reject(new Error('These tests need kcat. `npm test` installs it.')));
    createInterface(child.stderr).on('line', (line) => {
      const found = [...line.matchAll(/127\.0\.0\.1:(\d+)/g)];
      if (found.length > 0) resolve(found.map(([, port]) => Number(port)));
    });
  });
  for (const handle of [child, child.stdin as Socket, child.stderr as Socket]) handle.unref();

  const brokers = ['-b', `127.0.0.1:${ports[0]}`];
  return {
    ports,
    url: `kafka://127.0.0.1:${ports[0]}`,
    /** The mock makes a topic of four partitions when a producer first asks for it. */
    createTopic: (topic: string) =>
      runKcat([...brokers, '-L', '-t', topic, '-X', 'allow.auto.create.topics=true']),
    listTopics: async () =>
      JSON.parse(await runKcat([...brokers, '-L', '-J'])).topics.map(({ topic }) => topic),
    /** One record for each line. */
    produce: (topic: string, lines: string | Buffer, ...options: string[]) =>
      runKcat([...brokers, '-P', '-t', topic, ...options], lines),
    async readAll(topic: string): Promise<Printed[]> {
      const printed = await runKcat([...brokers, ...PRINT_ALL, '-e', '-t', topic]);
      return printed.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
    },
    follow(topic: string, take: (record: Printed) => void) {
      const consumer = spawn('kcat', [...brokers, ...PRINT_ALL, '-E', '-t', topic]);
      createInterface(consumer.stdout.setEncoding('latin1')).on('line', (line) =>
        take(JSON.parse(line)),
      );
      return () => void consumer.kill('SIGKILL');
    },
    close: async () => void child.kill('SIGKILL'),
  };
}
export type Mock = Awaited<ReturnType<typeof startMock>>;

export async function runKcat(args: string[], input: string | Buffer = '') {
  const child = spawn('kcat', args);
  let [output, errors] = ['', ''];
  child.stdout.setEncoding('latin1').on('data', (text) => (output += text));
  child.stderr.on('data', (text) => (errors += text));
  child.stdin.on('error', () => {}).end(input);
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`kcat failed: ${errors}`);
  return output;
}
