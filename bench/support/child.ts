import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { ROOT } from '@/scripts/project.js';
import { cleanEnvironment } from '@/test/support/process';

/** Gives the function that ends the process. It ends with this one at the latest. */
export function own(child: ChildProcess) {
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'exit').finally(() => process.off('exit', kill));
  return async () => {
    kill();
    await exited;
  };
}

/** Runs a module of bench/ in a process of its own. `call` calls one of its exports there. */
export function startChild(file: string, execPath = process.execPath) {
  const child = fork(join(ROOT, 'bench/support/answer-calls.js'), [join(ROOT, 'bench', file)], {
    execPath,
    env: { ...cleanEnvironment(), NODE_ENV: 'production' },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let calls = 0;
  child.on('message', ({ id, result }: { id: number; result: unknown }) => {
    waiting.get(id).resolve(result);
    waiting.delete(id);
  });
  child.on('exit', () => waiting.forEach(({ reject }) => reject(new Error(`${file} has ended.`))));

  function call<Result>(name: string, ...args: unknown[]) {
    return new Promise<Result>((resolve, reject) => {
      calls += 1;
      waiting.set(calls, { resolve, reject });
      child.send({ id: calls, name, args }, (error) => error && reject(error));
    });
  }
  return { pid: child.pid, call, stop: own(child) };
}
