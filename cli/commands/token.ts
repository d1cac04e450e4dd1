import { Option, type Command } from 'commander';
import type { CreatedToken, Token } from '@/domain/access/replies';
import { SERVICE_SCOPES, TOKEN_ACCESS, type TokenAccess } from '@/domain/access/roles';
import { describeToken } from '@/domain/access/token-words';
import { clientCommand, parseCount, parseLimit } from '../client/command';
import { connect } from '../client/connect';
import { CommandError } from '../client/exit';
import { print, printJson, say } from '../client/output';
import { printList, readList, type ListLayout } from '../client/read-list';
import { ago, instant } from '../views/text';

interface CreateOptions {
  json?: boolean;
  access?: TokenAccess;
  destination?: string[];
  scope?: string[];
  days?: number;
}

const TOKEN_LIST: ListLayout<Token> = {
  empty: 'There are no tokens.',
  columns: {
    ID: ({ id }) => id,
    NAME: ({ name }) => name,
    CAN: (token) => describeToken(token, token.user.name),
    USED: ({ lastUsedAt }) => lastUsedAt && ago(lastUsedAt),
    EXPIRES: ({ expiresAt }) => expiresAt && instant(expiresAt),
  },
};

function addNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())];
}

async function create(name: string, options: CreateOptions): Promise<void> {
  const { access, destination: slugs, scope: scopes, days } = options;
  if (scopes && slugs && slugs.length > 1)
    throw new CommandError('invalid', 'A service token is tied to one destination.');
  const made = await connect().post<CreatedToken>('/tokens', {
    name,
    expiresAt: days === undefined ? undefined : new Date(Date.now() + days * 86_400_000),
    ...(scopes ? { scopes, destination: slugs?.[0] } : { access, destinations: slugs }),
  });
  if (options.json) return printJson(made);
  print(made.token);
  say(`${describeToken(made, 'you')}. It is shown only now.`);
  const end = made.expiresAt ? `expires at ${instant(made.expiresAt)}, and ` : '';
  say(`It ${end}ends with the token that you are using. One made in the console does not.`);
}

async function revoke(id: string, { json }: { json?: boolean }): Promise<void> {
  await connect().request('DELETE', `/tokens/${encodeURIComponent(id)}`);
  if (json) return printJson({ id });
  print('Revoked, with any tokens that were made with it.');
}

export function addTokenCommands(program: Command): void {
  const token = clientCommand(program, 'token', 'list tokens, make one or revoke one', [
    'nixie token',
  ])
    .option('--limit <count>', 'how many to show, or “all”', parseLimit, 50)
    .action(async (options: { json?: boolean; limit: number }) =>
      printList(
        await readList<Token>(connect(), '/tokens', {}, options.limit),
        TOKEN_LIST,
        options,
      ),
    );

  clientCommand(token, 'create <name>', 'make a token, and print it', [
    'nixie token create Assistant --access draft --destination billing,shipping',
    'nixie token create "Deploy job" --scope replay --destination billing',
  ])
    .addOption(
      new Option('--access <level>', 'narrow a personal token')
        .choices(TOKEN_ACCESS)
        .conflicts('scope'),
    )
    .option('--destination <slugs>', 'only for these, with commas', addNames)
    .option('--scope <names>', `make a service token: ${SERVICE_SCOPES.join(', ')}`, addNames)
    .option('--days <count>', 'how long it lasts', parseCount)
    .action(create);

  clientCommand(token, 'revoke <id>', 'revoke a token, by the id that “nixie token” shows', [
    'nixie token revoke 0b9f3c1e-5a52-4c5e-9d0b-6f1f1d2c7a44',
  ]).action(revoke);
}
