import { unescape } from 'node:querystring';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { SIGNING_SCHEMES, type SigningScheme } from '@/domain/destinations/delivery-policy';
import { parseTarget, TARGET_HINT, withoutSecrets, type Copy } from '@/domain/events/copy';
import { isSendableHeader, withoutHopByHop } from '@/domain/payloads/wire-headers';
import { STANDARD_SECRET } from '@/domain/setup/destination-input';
import { addToBuilt } from '@/server/connectors/http/request-headers';
import { ApiError, type Api } from '../client/api';
import { clientCommand, parseCount, parseId } from '../client/command';
import { connect } from '../client/connect';
import { CommandError, EXIT } from '../client/exit';
import { oneLine, print, printJson, say } from '../client/output';
import type { Answer } from '../client/post-copy';

type Pair = [string, string];

interface SendOptions {
  to: string;
  json?: boolean;
  revision?: number;
  reveal?: string;
  masked?: boolean;
  sign?: string | true;
  scheme?: SigningScheme;
  header?: string[];
  timeout: number;
}

function parseSeconds(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number of seconds, from 1 to 99999.');
}

/** Not one of Commander's parsers, whose errors would print the value and so perhaps a secret. */
function parseHeader(text: string): Pair {
  const at = text.indexOf(':');
  const header: Pair = [text.slice(0, Math.max(at, 0)), text.slice(at + 1).trim()];
  if (!isSendableHeader(...header))
    throw new CommandError('invalid', '--header: Write it as “Name: value”, in Latin-1.');
  if (withoutHopByHop([header]).length === 0)
    throw new CommandError('invalid', `--header: ${header[0]} belongs to the connection.`);
  return header;
}

function listOwnHeaders({ username, password }: URL, { header = [] }: SendOptions): Pair[] {
  const basic = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  const ofAddress: Pair[] = username || password ? [['authorization', `Basic ${basic}`]] : [];
  return [...ofAddress, ...header.map(parseHeader)];
}

function readSecret({ sign, scheme }: SendOptions): string | null {
  if (sign === undefined && !scheme) return null;
  const secret = typeof sign === 'string' ? sign : process.env.NIXIE_SIGNING_SECRET?.trim();
  if (secret) return secret;
  throw new CommandError('invalid', 'Give --sign a secret, or set NIXIE_SIGNING_SECRET.');
}

function toSigning(
  secret: string,
  scheme: SigningScheme,
): { scheme: SigningScheme; secret: string } {
  if (scheme !== 'standard' || STANDARD_SECRET.test(secret)) return { scheme, secret };
  throw new CommandError(
    'invalid',
    'A Standard Webhooks secret is base64, usually after whsec_. For another kind, give --scheme.',
  );
}

async function takeCopy(api: Api, id: string, target: URL, options: SendOptions): Promise<Copy> {
  const { reveal: reason, revision, masked } = options;
  const path = `/dead-letters/${id}`;
  if (reason !== undefined) await api.post(`${path}/reveal`, { reason });
  try {
    return await api.post(`${path}/copies`, { to: withoutSecrets(target), revision, masked });
  } catch (error) {
    if (!(error instanceof ApiError && error.problem.errors?.[0]?.field === 'masked')) throw error;
    throw new CommandError(
      'conflict',
      `Dead letter ${id} has hidden values, so nothing was sent. Give --reveal REASON to send them, or --masked to send masks in their place.`,
    );
  }
}

function printAnswer({ status, statusText, headers, body, cut, durationMs }: Answer): void {
  print(`${status} ${statusText} (${durationMs} ms)`);
  for (const [name, value] of headers) print(`${name}: ${value}`);
  if (body) print(`\n${body.replaceAll('\r\n', '\n')}`);
  if (cut) say('This is only the start of the reply.');
}

async function send(id: string, options: SendOptions): Promise<void> {
  const target = parseTarget(options.to);
  if (!target) throw new CommandError('invalid', `--to: ${TARGET_HINT}.`);
  const own = listOwnHeaders(target, options);
  const secret = readSecret(options);
  const { postCopy } = await import('../client/post-copy');

  const copy = await takeCopy(connect(), id, target, options);
  const body = Buffer.from(copy.bodyBase64, 'base64');
  const scheme = options.scheme ?? copy.signingScheme ?? 'standard';
  const signing = secret === null ? null : toSigning(secret, scheme);
  const headers = addToBuilt(copy.headers, { own, signing, body, now: new Date() });
  const lacking = copy.withheld.filter((name) => !own.some(([one]) => one.toLowerCase() === name));
  if (copy.masked) say('Hidden values are masked or left out, so this is not what a replay sends.');
  if (copy.revealed && options.reveal === undefined)
    say('You have revealed its hidden values, so they are sent. --masked sends masks instead.');
  if (lacking.length > 0) say(`Withheld: ${oneLine(lacking.join(', '))}. --header gives your own.`);
  if (copy.signingScheme && !signing) say('A replay would be signed, and this is not. See --sign.');

  const answer = await postCopy(target, { headers, body }, options.timeout);
  (options.json ? printJson : printAnswer)(answer);
  if (answer.status >= 300) process.exitCode = EXIT.incomplete;
}

export function addSendCommand(program: Command): void {
  clientCommand(program, 'send', 'post a copy of a dead letter from this computer, to debug it', [
    'nixie send 412 --to http://localhost:8080/hook',
    'nixie send 412 --to http://localhost:8080/hook --reveal "Ticket 88: reproducing the crash"',
    'NIXIE_SIGNING_SECRET=whsec_… nixie send 412 --to http://localhost:8080/hook --sign',
  ])
    .argument('<id>', 'the dead letter’s id, from “nixie list”', parseId)
    .requiredOption('--to <address>', 'where to post it; the dead letter stays as it is')
    .option('--revision <number>', 'an earlier revision; 0 is the original', parseCount)
    .option('--reveal <reason>', 'send its hidden values; this is audited')
    .addOption(
      new Option('--masked', 'send masks in their place, even while they are revealed').conflicts(
        'reveal',
      ),
    )
    .option('--sign [secret]', 'sign it with your own secret, or with NIXIE_SIGNING_SECRET')
    .addOption(
      new Option(
        '--scheme <name>',
        'how to sign (default: as the destination does, or standard)',
      ).choices(SIGNING_SCHEMES),
    )
    .option(
      '-H, --header <line>',
      'add or replace a header; repeatable',
      (line, lines: string[] = []) => [...lines, line],
    )
    .option('--timeout <seconds>', 'how long to wait for the reply', parseSeconds, 300)
    .action(send);
}
