import { confirm, isCancel, password, text } from '@clack/prompts';
import { CommandError } from './exit';

const STREAMS = { input: process.stdin, output: process.stderr };

/** `instead` says what a script, which cannot answer, should give. */
async function answer<Value>(ask: () => Promise<Value | symbol>, instead: string): Promise<Value> {
  if (!process.stdin.isTTY) {
    throw new CommandError('invalid', `There is no terminal to ask at. ${instead}`);
  }
  const value = await ask();
  if (isCancel(value) || value === false) throw new CommandError('conflict', 'Nothing was done.');
  return value as Value;
}

/** Returns if the person agrees, and throws if not. */
export async function requireConsent(message: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes) return;
  await answer(
    () => confirm({ message, initialValue: false, ...STREAMS }),
    'Nothing was done: add --yes to go ahead.',
  );
}

export function askText(message: string, instead: string): Promise<string> {
  return answer<string>(() => text({ message, ...STREAMS }), instead);
}

export function askSecret(message: string, instead: string): Promise<string> {
  return answer<string>(() => password({ message, ...STREAMS }), instead);
}
