import { nested } from './bytes';

export const MIB = 1024 * 1024;

const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const keyed = (count, value) => Object.fromEntries(many(count, (n) => [`x-${n}`, value]));
/** The entry, over and over, for that many bytes. */
const listOf = (entry, bytes) => `[${`${entry},`.repeat(bytes / (entry.length + 1))}${entry}]`;

const report = (event = {}) => ({
  destination: 'orders',
  event: { source: 's', id: 'e', ...event },
});
const batch = (rest) => ({ action: 'correct', reason: 'r', q: 'state:open', ...rest });
const edit = (rest) => ({ baseRevision: 0, reason: 'r', ...rest });
const patch = (...steps) => edit({ patch: steps });
const destination = (rest) => ({ slug: 'new', url: 'http://127.0.0.1:9', ...rest });
const endpoint = (rest) => ({
  slug: 'new',
  scheme: 'bearer',
  secrets: ['a sample secret'],
  destinations: ['orders'],
  ...rest,
});
const TEST = { op: 'test', path: '', value: 0 };

/** Stored first, so that they are dead letters 1, 2 and so on. */
export const BODIES = [
  JSON.stringify({ text: 'a'.repeat(5 * MIB), n: 1, long: 1 }).replace(/1\}$/, '1e401}'),
  listOf('1', 2_000_002),
  listOf('1', 1_000_002),
];

/** The words by which a refusal names the limit, then the path and what to post to it. */
export const PAST_LIMITS = [
  ['25 MiB', '/dead-letters', () => report({ body: 'a'.repeat(25 * MIB + 1) })],
  ['25 MiB', '/dead-letters', () => report({ bodyBase64: 'YWFh'.repeat(9 * MIB) })],
  ['25 MiB', '/dead-letters/1/revisions', () => edit({ body: 'a'.repeat(25 * MIB + 1) })],
  ['1,000 reports', '/dead-letters', () => listOf('{}', 16 * MIB)],
  ['1,000 reports', '/imports/preview', () => many(1001, () => report())],
  ['1,024 bytes', '/dead-letters', () => report({ id: 'é'.repeat(513) })],
  ['10,000 headers', '/dead-letters', () => report({ headers: { a: Array(MIB).fill(0) } })],

  ['1,000 operations', '/dead-letters/1/revisions', () => patch(...Array(1001).fill(TEST))],
  ['200 deep', '/dead-letters/1/revisions', () => patch({ ...TEST, path: '/a'.repeat(201) })],
  [
    '200 deep',
    '/dead-letters/1/revisions',
    () => patch({ ...TEST, value: JSON.parse(nested(201)) }),
  ],
  [
    '50 MiB',
    '/dead-letters/1/revisions',
    () => patch(...many(99, (n) => ({ op: 'copy', from: '', path: `/${n}` }))),
  ],
  [
    '25 MiB',
    '/dead-letters/1/revisions',
    () => patch({ op: 'substitute', path: '/text', find: 'a', replacement: 'bbbbbb' }),
  ],
  ['400 digits', '/dead-letters/1/revisions', () => patch({ op: 'scale', path: '/long', by: 2 })],
  [
    'to 30',
    '/dead-letters/1/revisions',
    () => patch({ op: 'scale', path: '/n', by: 2, decimals: 31 }),
  ],
  ['1,000,000 entries', '/dead-letters/2/revisions', () => patch({ op: 'remove', path: '/0' })],
  [
    '500,000 values',
    '/dead-letters/3/revisions',
    () => patch({ op: 'convert', path: '/*', to: 'string' }),
  ],
  ['256 KiB', '/batches', () => batch({ patch: [{ ...TEST, value: 'a'.repeat(256 * 1024) }] })],

  ['2000 characters', '/batches', () => batch({ action: 'discard', q: 'a '.repeat(MIB) })],
  ['2000 characters', '/batches', () => batch({ action: 'discard', reason: 'a'.repeat(2001) })],
  ['100000', '/dead-letters/export', () => ({ ids: Array(100_001).fill(0) })],
  ['150,000 values', '/batches', () => `{"action":"discard","ids":${listOf('0', 4 * MIB - 99)}}`],
  ['150,000 values', '/tokens', () => nested(2 * MIB)],
  ['at most 1000', '/configuration', () => ({ teams: Array(1001).fill({}) })],

  ['32', '/destinations', () => destination({ headers: keyed(33, 'a') })],
  ['150,000 values', '/destinations', () => destination({ schemas: keyed(300_000, 0) })],
  // As many mistakes as that limit lets through.
  ['schemas.x-0', '/destinations', () => destination({ schemas: keyed(149_996, 0) })],
  ['200 paths', '/destinations', () => destination({ maskPaths: many(201, (n) => `/${n}`) })],
  [
    '50 rules',
    '/destinations',
    () => destination({ ownerRules: many(51, () => ({ type: 'a', team: 'default' })) }),
  ],
  ['256 KiB', '/destinations', () => destination({ schema: { title: 'a'.repeat(256 * 1024) } })],
  ['200 event types', '/destinations', () => destination({ schemas: keyed(201, true) })],
  [
    '100 deep',
    '/destinations',
    () =>
      JSON.stringify(destination({ schema: { const: 0 } })).replace(':0', `:${nested(100_000)}`),
  ],
  ['5 secrets', '/endpoints', () => endpoint({ secrets: many(6, (n) => `a sample secret ${n}`) })],
  ['20 destinations', '/endpoints', () => endpoint({ destinations: many(21, (n) => `d${n}`) })],
];
