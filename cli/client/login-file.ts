import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { z } from 'zod';
import { CommandError } from './exit';

const loginSchema = z.object({
  url: z.string(),
  token: z.string(),
  /** Set when `login` made the token, so that `logout` may revoke it. */
  tokenId: z.string().optional(),
});
export type Login = z.infer<typeof loginSchema>;

export function loginFile(): string {
  return join(envPaths('nixie', { suffix: '' }).config, 'login.json');
}

export function readLogin(): Login | undefined {
  const file = loginFile();
  if (!existsSync(file)) return undefined;
  try {
    return loginSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch {
    throw new CommandError('refused', `${file} cannot be read. Remove it, and run “nixie login”.`);
  }
}

export function removeLogin(): void {
  rmSync(loginFile(), { force: true });
}

export function saveLogin(login: Login): void {
  mkdirSync(dirname(loginFile()), { recursive: true, mode: 0o700 });
  // The mode applies only to a new file.
  removeLogin();
  writeFileSync(loginFile(), `${JSON.stringify(login, null, 2)}\n`, { mode: 0o600 });
}
