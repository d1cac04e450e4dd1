import { pipeline } from 'node:stream/promises';
import { Option, type Command } from 'commander';
import { describeQueues, rankQueues } from '@/domain/brokers/queue-status';
import type { CollectorStatus } from '@/domain/brokers/replies';
import { UNFINISHED, UNSEARCHED_TEXT } from '@/domain/events/dead-letter';
import type { DeadLetter, DeadLetterPage } from '@/domain/events/replies';
import type { Group } from '@/domain/triage/group-replies';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { ApiError, type Api } from '../client/api';
import { clientCommand, parseCount, parseId, parseLimit, QUERY_HELP } from '../client/command';
import { connect } from '../client/connect';
import { print, printJson, say } from '../client/output';
import { printList, readList } from '../client/read-list';
import { formatDeadLetter, readPreview } from '../views/dead-letter';
import { COLLECTOR_LIST, DEAD_LETTER_LIST, GROUP_LIST, QUEUE_LIST } from '../views/lists';

interface ListOptions {
  json?: boolean;
  limit: number;
  oldest?: boolean;
}

interface ShowOptions {
  json?: boolean;
  body?: boolean;
  decoded?: boolean;
  revision?: number;
  reveal?: string;
}

/** An older server gives no reasons. */
function sayUnsearched({ unsearched = [] }: Partial<DeadLetterPage>): void {
  for (const reason of unsearched) say(UNSEARCHED_TEXT[reason]);
}

async function list(words: string[], options: ListOptions): Promise<void> {
  const query = { q: words.join(' ') || UNFINISHED, sort: options.oldest ? 'oldest' : 'newest' };
  const page = await readList<DeadLetter, DeadLetterPage>(
    connect(),
    '/dead-letters',
    query,
    options.limit,
    sayUnsearched,
  );
  printList(page, DEAD_LETTER_LIST, options);
}

async function groups(words: string[], options: ListOptions): Promise<void> {
  const query = { q: words.join(' ') || UNFINISHED };
  printList(await readList<Group>(connect(), '/groups', query, options.limit), GROUP_LIST, options);
}

async function collectors(options: ListOptions & { acknowledge?: string }): Promise<void> {
  const api = connect();
  if (options.acknowledge !== undefined)
    await api.post(`/collectors/${encodeURIComponent(options.acknowledge)}/acknowledge`, {});
  const page = await readList<CollectorStatus>(api, '/collector-statuses', {}, options.limit);
  printList(page, COLLECTOR_LIST, options);
  if (options.json) return;
  // An older server gives no queues.
  for (const { slug, queueStatuses = [] } of page.items) {
    if (queueStatuses.length === 0) continue;
    print(`\n${slug}: ${describeQueues(queueStatuses, 'queue')}`);
    printList({ items: rankQueues(queueStatuses), nextCursor: null }, QUEUE_LIST, options);
  }
}

async function writeBody(api: Api, id: string, { revision, decoded }: ShowOptions): Promise<void> {
  const query = { revision, decoded: decoded ? 'true' : undefined };
  const reply = await api.request('GET', `/dead-letters/${id}/body`, { query });
  if (reply.headers.get('nixie-masked') === 'true') {
    say('Some values are hidden, so these are not the stored bytes. See --reveal.');
  }
  if (process.stdout.isTTY) return print(await reply.text());
  await pipeline([new Uint8Array(await reply.arrayBuffer())], process.stdout);
}

async function show(id: string, options: ShowOptions): Promise<void> {
  const api = connect();
  const path = `/dead-letters/${id}`;
  if (options.reveal !== undefined) await api.post(`${path}/reveal`, { reason: options.reveal });
  if (options.body) return writeBody(api, id, options);
  const item = await api.get<DeadLetterDetail>(path);
  if (options.json) return printJson(item);

  const revision = options.revision ?? item.revision;
  const body =
    item.payload.access === 'denied'
      ? 'Your role does not show payloads.'
      : await readPreview(api, id, revision).catch((error: unknown) => {
          // The rest is worth showing of an item whose body is gone.
          if (error instanceof ApiError && error.reason === 'conflict') return error.message;
          throw error;
        });
  print(formatDeadLetter(item, revision, body));
}

export function addInspectCommands(program: Command): void {
  clientCommand(program, 'groups [query...]', 'see what is failing, by cause', [
    'nixie groups',
    'nixie groups owner:payments state:open',
  ])
    .option('--limit <count>', 'how many to show, or “all”', parseLimit, 50)
    .addHelpText('after', `\nWith no query, it shows what is unfinished.${QUERY_HELP}`)
    .action(groups);

  clientCommand(program, 'list [query...]', 'list dead letters, the latest failure first', [
    'nixie list group:7',
    `nixie list 'destination:billing -category:expired' --json`,
  ])
    .option('--limit <count>', 'how many to show, or “all”', parseLimit, 50)
    .option('--oldest', 'start with the oldest')
    .addHelpText('after', `\nWith no query, it shows what is unfinished.${QUERY_HELP}`)
    .action(list);

  clientCommand(program, 'show', 'show a dead letter with its body and history', [
    'nixie show 412',
    'nixie show 412 --body --revision 0 > original.json',
    'nixie show 412 --reveal "Ticket 88: checking the account"',
  ])
    .argument('<id>', 'the dead letter’s id, from “nixie list”', parseId)
    .addOption(new Option('--body', 'write only the body’s bytes').conflicts('json'))
    .addOption(
      new Option('--decoded', 'write only the payload of a packed body')
        .implies({ body: true })
        .conflicts('json'),
    )
    .option('--revision <number>', 'an earlier revision; 0 is the original', parseCount)
    .option('--reveal <reason>', 'show hidden values; this is audited')
    .action(show);

  clientCommand(program, 'collectors', 'see each collector’s health, and what it cannot see', [
    'nixie collectors',
    'nixie collectors --acknowledge emails',
  ])
    .option('--limit <count>', 'how many to show, or “all”', parseLimit, 50)
    .option(
      '--acknowledge <slug>',
      'first accept what that collector could not see; this is audited',
    )
    .action(collectors);
}
