import { InvalidArgumentError, Option, type Command } from 'commander';
import type { DiscoveredQueue, Discovery } from '@/domain/brokers/replies';
import { formatNumber, plural } from '@/domain/common/format';
import { clientCommand } from '../client/command';
import { connect } from '../client/connect';
import { CommandError } from '../client/exit';
import { print, printJson, say } from '../client/output';
import { printList } from '../client/read-list';
import { DISCOVERED_LIST } from '../views/lists';

type Pairs = Record<string, string>;

interface DiscoverOptions {
  json?: boolean;
  collector?: string;
  team?: string;
  pattern?: string;
  option?: Pairs;
  credential?: Pairs;
  all?: boolean;
  yaml?: string;
}

function addPair(text: string, earlier: Pairs = {}): Pairs {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

function mapValues(pairs: Pairs | undefined, change: (value: string) => string): Pairs | undefined {
  return (
    pairs && Object.fromEntries(Object.entries(pairs).map(([name, value]) => [name, change(value)]))
  );
}

/** What was given is not repeated, since it may be the secret itself. */
function readVariable(name: string): string {
  const value = process.env[name];
  if (value) return value;
  throw new CommandError(
    'invalid',
    '--credential takes the name of an environment variable that is set.',
  );
}

/** A queue's name must not be read as a reference to the environment. */
function asText(name: string): string {
  return name.replaceAll('${', '$$$&');
}

/** An entry for `nixie apply`. A password in the URL is left to the environment. */
async function formatEntry(
  { kind, url = '' }: { kind?: string; url?: string },
  { yaml: slug, team, pattern, option, credential }: DiscoverOptions,
  free: DiscoveredQueue[],
): Promise<string> {
  const { stringify } = await import('../client/yaml');
  const hasPassword = new URL(url).password !== '';
  if (hasPassword) say('Set BROKER_URL to the URL before you apply this.');
  const entry = {
    ...{ slug, kind, team },
    url: hasPassword ? '${BROKER_URL}' : url,
    options: option,
    credentials: mapValues(credential, (name) => `\${${name}}`),
    ...(pattern ? { pattern: asText(pattern) } : { queues: free.map(({ name }) => asText(name)) }),
  };
  return stringify({ collectors: [entry] }).trimEnd();
}

async function discover(
  kind: string | undefined,
  url: string | undefined,
  options: DiscoverOptions,
): Promise<void> {
  const { collector, team, pattern } = options;
  if (collector === undefined ? url === undefined : kind !== undefined)
    throw new CommandError('invalid', 'Give a kind and a URL, or else --collector.');
  const path = collector
    ? `/collectors/${encodeURIComponent(collector)}/discover`
    : '/collector-discoveries';
  const credentials = mapValues(options.credential, readVariable);
  const body = { kind, url, team, pattern, options: options.option, credentials };
  const found = await connect().post<Discovery>(path, body);
  if (options.json) printJson(found);
  if (!found.ok)
    throw new CommandError('failed', found.message ?? 'The queues could not be listed.');
  if (options.json) return;

  const likely = found.queues.filter(({ role }) => role === 'dead_letters');
  const items = options.all || pattern ? found.queues : likely;
  const free = likely.filter(({ otherCollector }) => otherCollector === null);
  if (options.yaml) print(await formatEntry({ kind, url }, options, free));
  else printList({ items, nextCursor: null }, DISCOVERED_LIST, {});
  const otherCount = found.queues.length - items.length;
  if (otherCount > 0) say(`--all shows ${plural(otherCount, 'more queue')}.`);
  if (found.total > found.queues.length)
    say(`There are ${formatNumber(found.total)} in all. Narrow them with --pattern.`);
}

export function addDiscoverCommand(program: Command): void {
  clientCommand(program, 'discover', 'find the dead letter queues at a broker', [
    'nixie discover rabbitmq "$AMQP_URL" --yaml shop > shop.yaml',
    'nixie discover sqs https://sqs.eu-west-1.amazonaws.com --credential accessKeyId=KEY_ID --credential secretAccessKey=KEY',
    `nixie discover --collector shop --pattern '*.dlq'`,
  ])
    .argument('[kind]', 'the kind of collector, such as rabbitmq')
    .argument('[url]', 'the broker, as the server reaches it')
    .option('--collector <slug>', 'use that collector’s connection')
    .option('--team <slug>', 'a team of which you are an admin')
    .option('--pattern <pattern>', 'show what this pattern would read, and pass over')
    .option('--option <name=value>', 'a setting of the kind; may be repeated', addPair)
    .option(
      '--credential <name=VARIABLE>',
      'a credential, from the environment; may be repeated',
      addPair,
    )
    .option('--all', 'also show queues that are not known to hold dead letters')
    .addOption(
      new Option('--yaml <slug>', 'write a collector of them, for “nixie apply”').conflicts([
        'json',
        'collector',
        'all',
      ]),
    )
    .action(discover);
}
