import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/**
 * Runs a program as a process group of its own, which ends when descriptor 3 closes. The kernel
 * closes it however the test run ends, so not even `kill -9` leaves a server behind.
 */
const END_WITH_PARENT = '(read _ <&3; kill -KILL 0) & exec "$@" 3<&-';

async function accepts(port: number) {
  const socket = connect(port, '127.0.0.1');
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** A temporary folder, and the servers that keep their files in it. */
export function createServerFolder(name: string) {
  const path = mkdtempSync(join(tmpdir(), `nixie-${name}-`));
  const stops: (() => Promise<unknown>)[] = [];

  /** Resolves once the program listens on `port`. It sees none of our settings but the PATH. */
  async function start(command: string[], port: number, env: Record<string, string> = {}) {
    const logFile = join(path, `${port}.log`);
    const log = openSync(logFile, 'w');
    const child = spawn('sh', ['-c', END_WITH_PARENT, 'sh', ...command], {
      cwd: path,
      detached: true,
      env: { NODE_ENV: 'test', PATH: process.env.PATH, HOME: path, LANG: 'C.UTF-8', ...env },
      stdio: ['ignore', log, log, 'pipe'],
    });
    closeSync(log);
    const exited = once(child, 'exit');
    stops.push(() => {
      child.stdio[3].destroy();
      return exited;
    });

    while (!(await accepts(port))) {
      if (child.exitCode !== null || child.signalCode !== null) {
        throw new Error(`${command[0]} did not start:\n${readFileSync(logFile, 'utf8')}`);
      }
      await setTimeout(100);
    }
  }

  async function stop() {
    await Promise.all(stops.map((end) => end()));
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }

  return { path, start, stop };
}

export type ServerFolder = ReturnType<typeof createServerFolder>;
