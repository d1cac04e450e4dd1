import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { COMMAND, cleanEnvironment, spawnCommand } from './process';

interface RunOptions {
  env?: Record<string, string | undefined>;
  input?: string | Buffer;
}

/** Runs the real command to its end, with no terminal. `out` is standard output as text. */
export async function runCommand(args: string[], { env, input }: RunOptions = {}) {
  const child = spawnCommand({ args, env });
  child.stdin.on('error', () => {}).end(input);
  const [bytes, err, [code]] = await Promise.all([
    buffer(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { code: code as number, bytes, out: bytes.toString(), err };
}

/** Runs it at a terminal, by util-linux's `script`, and types each answer once its question shows. */
export async function runAtTerminal(
  args: string[],
  answers: [question: string, keys: string][],
  { env }: RunOptions = {},
) {
  const words = [process.execPath, COMMAND, ...args].map((w) => `'${w.replaceAll("'", `'\\''`)}'`);
  const line = `stty cols 160 rows 50; exec ${words.join(' ')}`;
  const child = spawn('script', ['--quiet', '--return', '--command', line, '/dev/null'], {
    env: { ...cleanEnvironment(), SHELL: '/bin/sh', ...env },
  });
  const unanswered = [...answers];
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (more) => {
    screen += more;
    if (unanswered[0] && screen.includes(unanswered[0][0]))
      child.stdin.write(unanswered.shift()[1]);
  });
  const [code] = await once(child, 'close');
  return { code: code as number, screen };
}
