import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readConfigurationFile } from '@/cli/client/configuration/read';

const folder = mkdtempSync(join(tmpdir(), 'nixie-yaml-'));
const file = join(folder, 'nixie.yaml');
afterAll(() => rmSync(folder, { recursive: true }));

function read(text: string, environment = {}) {
  writeFileSync(file, text);
  return readConfigurationFile(file, environment);
}

const START = 'destinations:\n  - slug: billing\n';

test('a value takes the type of its field', async () => {
  const { sections } = await read(
    `${START}    maxRatePerSecond: \${RATE}
    approvalThreshold: \${NONE}
    idempotent: \${SAFE}
    retry: { maxAttempts: &n "\${DIGITS}" }
    headers: { x-key: *n, x-flag: "\${SAFE}", x-pin: 0012345678901234567890 }
alertChannels:
  - slug: 2024
    port: \${DIGITS}
    password: \${DIGITS}
    disabled: no`,
    { RATE: '2.5\r', NONE: 'null', SAFE: 'false', DIGITS: '0025' },
  );
  expect(sections).toEqual({
    destinations: [
      {
        slug: 'billing',
        maxRatePerSecond: 2.5,
        approvalThreshold: null,
        idempotent: false,
        retry: { maxAttempts: 25 },
        headers: { 'x-key': '0025', 'x-flag': 'false', 'x-pin': '0012345678901234567890' },
      },
    ],
    alertChannels: [{ slug: '2024', port: 25, password: '0025', disabled: false }],
  });
});

test('$${ is text, null is null, and a section may be empty', async () => {
  const text = "    name: $${A} $${B:-c} $${ $ {\n    probeUrl: null\n    queue: ''\nteams:\n";
  expect((await read(START + text)).sections).toEqual({
    destinations: [{ slug: 'billing', name: '${A} ${B:-c} ${ $ {', probeUrl: null, queue: '' }],
    teams: null,
  });
});

test.each([
  ['\tname: x', 3, /tab/],
  ['\u00A0\u00A0\u00A0\u00A0name: x', 3, /no-break space/],
  ['    name:\u00A0marker\n    team: a', 3, /no-break space/],
  ['```', 3, /Markdown/],
  ['   name: x', 3, /indent/],
  ['    name: marker: x', 3, /needs quotes/],
  ['    name marker\n    team: a', 3, /colon/],
  ['    name: "marker\n    team: a\n    url: b\n', 3, /not closed/],
  ['    name: "C:\\marker"', 3, /backslash/],
  ['    name: @marker', 3, /quotes/],
  ['    name: !marker', 3, /starts with !/],
  ['    name: *marker', 3, /starts with \*/],
  ['    maskPaths: [${PATH}]', 3, /put \$\{NAME\} in quotes/],
  ['    retry: { maxAttempts: ${N} }', 3, /put \$\{NAME\} in quotes/],
  ['    team: a\n    slug: other', 4, /“slug” is given twice/],
  ['    maxRatePerSecond: .nan', 3, /finite/],
  ['    name: ${A:-marker}', 3, /no default/],
  ['    name: ${ marker }', 3, /no spaces/],
  ['    name: a ${marker', 3, /write \$\$\{/],
  ['    name: ${UNSET}', 3, /UNSET is not set/],
  ['    name: ${EMPTY}', 3, /EMPTY is empty/],
  ['    maxRatePerSecond:\n    team: a', 3, /write null/],
  ['    headers:\n      x-key: #marker', 4, /starts with #/],
  ['    retry: { maxAttempts }', 3, /no value/],
  ['---\nteams: []', 3, /second document/],
  ['\nalert_channels: []', 4, /Did you mean alertChannels/],
])('%j is refused with its line and cause, and no value', async (text, line, cause) => {
  const { message } = await read(START + text, { EMPTY: '' }).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).toContain(`${file}:${line}: `);
  expect(message).not.toContain('marker');
});

test('the server’s name for a field leads to its line, through anchors and dotted keys', async () => {
  const { blame } = await read(
    `x-usual: &usual
  timeoutMs: \${TIMEOUT}
${START}    <<: *usual
    schemas:
      order:
        type: object
      order.created:
        type: object
    maskPaths:
      - /a
      - b`,
    { TIMEOUT: 'soon' },
  );
  const at = (field: string) => blame(`destinations[0].${field}`, 'Bad').slice(file.length);
  expect(['timeoutMs', 'schemas.order.created', 'maskPaths[1]', 'url'].map(at)).toEqual([
    ':2: Bad (from ${TIMEOUT})',
    ':9: Bad',
    ':13: Bad',
    ':4: Bad',
  ]);
});

test('a number in a rule’s steps is sent as written, or refused with its line', async () => {
  const withValue = (value: string) =>
    read(
      `x-n: &n 1.50\nrules:\n  - slug: a\n    patch:\n      - { op: add, path: /n, value: ${value} }`,
    );
  for (const value of ['12345678901234567890', '19.90', '007', '{ a.b: [1, 1.0] }', '*n'])
    await expect(withValue(value)).rejects.toThrow(/nixie.yaml:5: This number would become/);
  expect((await withValue('[19.9, -3, "19.90"]')).sections).toMatchObject({
    rules: [{ patch: [{ value: [19.9, -3, '19.90'] }] }],
  });
});
