import { CommandError } from '../client/exit';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOSPC: 'the disk is full',
};

export function describeFileError(error: unknown, doing: string): CommandError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new CommandError('invalid', `Cannot ${doing}: ${CAUSES[code] ?? message}.`);
}
