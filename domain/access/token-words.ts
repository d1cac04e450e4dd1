import type { Token } from './replies';
import { SERVICE_SCOPES, type ServiceScope, type TokenAccess } from './roles';

const JOB_WORDS: Record<ServiceScope, string> = {
  report: 'reports failures',
  confirm: 'confirms events',
  metrics: 'reads metrics',
  replay: 'requests replays',
};

const ACCESS_WORDS: Record<TokenAccess, string> = {
  read: 'Only reads',
  draft: 'Only reads and drafts',
  full: 'Acts',
};

/** What a token can do. `who` is what to call its person. */
export function describeToken(token: Token, who: string): string {
  const { scopes, destination, access, destinations } = token;
  if (!scopes) {
    const where = destinations ? `, at ${destinations.join(', ')}` : '';
    return `${ACCESS_WORDS[access ?? 'full']} as ${who}${where}`;
  }
  const held = SERVICE_SCOPES.filter((scope) => scopes.includes(scope));
  const jobs = held.map((scope) => JOB_WORDS[scope]).join(' and ');
  return `${jobs.charAt(0).toUpperCase()}${jobs.slice(1)} for ${destination ?? 'any destination'}`;
}
