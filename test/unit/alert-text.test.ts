import { expect, test } from 'vitest';
import { describeTrouble } from '@/domain/brokers/trouble';
import { updateAlertChannelSchema } from '@/domain/setup/alert-channel';
import { refuseTarget } from '@/domain/setup/channel-target';
import { toSlackMessage } from '@/server/connectors/alerts/slack';
import { toTeamsMessage } from '@/server/connectors/alerts/teams';
import { showCard } from '../support/on-call';

const URL = 'https://nixie.example.com/batches/7';

test.each([
  '<!channel>',
  '<@U123>',
  '@here',
  '#general',
  '&commat;all',
  '<https://example.com|click>',
  '[click](https://example.com)',
  'www.example.com',
  '`a` ` @here `',
  '\\ @here\\',
])('%s is neither a mention nor a link in a chat message', (typed) => {
  const { text, blocks } = toSlackMessage({ title: 'A title', lines: [typed], url: URL });
  const [, line, link] = text.split('\n');
  expect(line).not.toMatch(/[<>]|&(?!amp;)/);
  expect(line.replace(/(^| )`[^`]+`/g, '')).not.toMatch(/[`\\]|[@#]\w|\]\(|:\/\/|\.com/);
  expect(line.match(/\w+/g)).toEqual(expect.arrayContaining(typed.match(/\w+/g)));
  expect(link).toBe(`<${URL}|Open in Nixie>`);
  expect(blocks.map((block) => block.text.type)).toEqual(['plain_text', 'plain_text', 'mrkdwn']);
  expect(blocks[2].text.text).toBe(link);
});

test('a slug in a chat message is the slug, character for character', () => {
  const slug = 'orders.dead_letters.eu-1';
  const title = `New failures at ${slug}: 1 dead letter`;
  const { text, blocks } = toSlackMessage({ title, lines: [`${slug} is silent.`], url: URL });
  expect(blocks.slice(0, 2).map((block) => block.text.text)).toEqual([title, `${slug} is silent.`]);
  expect(text).toContain(`New failures at \`${slug}\`: 1 dead letter\n\`${slug}\` is silent.`);
});

test('a card that would be too large for Teams loses its last lines, and keeps its link', () => {
  const lines = Array(6).fill('{{DATE('.repeat(300));
  const { lines: shown, url } = showCard(toTeamsMessage({ title: 'A title', lines, url: URL }));
  expect([shown, url]).toEqual([['A title', lines[0]], URL]);
});

test.each([
  ['getaddrinfo ENOTFOUND broker.example.com', /looked up/],
  ['RabbitMQ refused the user name or password', /credentials/],
  ["RabbitMQ says: NOT_FOUND - no queue 'orders.dlq' in vhost '/'", /does not exist/],
  ['Redis answered NOPERM this user has no permissions', /not permitted/],
  ['No answer within 10000ms', /does not answer/],
  ['Nixie could not store what it read (53100). Nothing is lost.', /cannot store/],
  ['Something else at broker.example.com', /address, port or options/],
  ['The secrets of collector orders do not open with NIXIE_SECRET. Enter them again.', /again/],
  ['Redis has no BullMQ queue named orders under the prefix bull.', /does not exist/],
  ['sorry, too many clients already', /limits/],
  ['Redis answered LOADING Redis is loading the dataset in memory', /not working/],
  [null, /No worker/],
])('a collector’s error %j is put in Nixie’s own words', (error, words) => {
  expect(describeTrouble('silent', error)).toMatch(words);
});

test.each([
  ['169.254.169.254', /Link-local/],
  ['0xA9FEA9FE', /Link-local/],
  ['fe80::1', /Link-local/],
  ['[::ffff:169.254.0.1]', /Link-local/],
  ['Metadata.Google.Internal', /metadata/],
])('the mail server %s is refused', (typed, why) => {
  const { host } = updateAlertChannelSchema.parse({ host: typed });
  expect(refuseTarget({ kind: 'email', host, port: 25 }, null)).toMatch(why);
});

test('an allowed mail server is matched with its port', () => {
  const refuse = (port: number) =>
    refuseTarget({ kind: 'email', host: 'smtp.example.com', port }, ['smtp.example.com:587']);
  expect(refuse(587)).toBeNull();
  expect(refuse(25)).toMatch(/NIXIE_ALLOW_HOSTS/);
});
