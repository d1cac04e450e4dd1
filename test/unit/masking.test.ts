import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyPatchKeepingHidden } from '@/domain/masking/patch';
import { maskBody, maskHeaders } from '@/domain/masking/payload';
import { pointerPatternSchema } from '@/domain/masking/pointer-pattern';
import { MASK } from '@/domain/masking/policy';
import { maskText, UNKNOWN_VALUES } from '@/domain/masking/text';
import { maskTyped, mayBeMaskOf } from '@/domain/queries/mask-typed';
import { bytes, nested, problemOf, searchedIn, textOf } from '../support/bytes';
import { holds } from '../support/property';

const masking = (...maskPaths) => ({ hideAll: false, maskPaths, visiblePaths: [] });
const showing = (...visiblePaths) => ({ hideAll: true, maskPaths: [], visiblePaths });

describe('a body', () => {
  test.each([
    [
      masking('/a'),
      '\uFEFF{"a": 1,\r\n"n":2.50,"\\u0061":"x"}',
      '\uFEFF{"a": #,\r\n"n":2.50,"\\u0061":#}',
    ],
    [masking('/a'), '{"a":{"key":[1,{}]},"b":{"a":1}}', '{"a":#,"b":{"a":1}}'],
    [
      masking('/*/x', '/1/y'),
      '[{"x":1,"y":2},{"x":3,"y":4},[]]',
      '[{"x":#,"y":2},{"x":#,"y":#},[]]',
    ],
    [masking('/a~1b'), '{"e":{},"a/b":1}', '{"e":{},"a/b":#}'],
    [showing('/ref'), '{"ref":{"a":1},"b":[true,null,{}]}', '{"ref":{"a":1},"b":[#,#,{}]}'],
    [{ ...showing('/a'), maskPaths: ['/a/x'] }, '{"a":{"x":1,"y":2}}', '{"a":{"x":#,"y":2}}'],
    [showing('/a'), '7', '#'],
  ])('under %j hides what it should of %j', (policy, body, shown) => {
    const result = maskBody(bytes(body), policy);
    expect(textOf(result.bytes)).toBe(shown.replaceAll('#', `"${MASK}"`));
    expect(result.masked).toBe(true);
  });

  test('of very many values takes the first and the last out of errors and notes', () => {
    const accounts = Array.from({ length: 30_000 }, (_, n) => `DE${1e9 + n}`);
    const { hiddenValues } = maskBody(bytes(JSON.stringify({ accounts })), masking('/accounts/*'));
    const text = 'DE1000000000 and DE10 0002 9999, but not DE1000030000';
    const masked = `${MASK} and ${MASK}, but not DE1000030000`;
    expect([maskText(text, hiddenValues), maskTyped(text, hiddenValues)]).toEqual([masked, masked]);
  });

  test('lists its hidden and its visible values', () => {
    const body = maskBody(bytes('{"a":["x\\n",19.90,true],"b":["y",2]}'), masking('/a'));
    expect([body.hiddenValues, searchedIn(body)]).toEqual([
      ['x\n', '19.90', '19.9'],
      ['y', '2'],
    ]);
    expect(maskBody(bytes('{"b":1}'), masking('/a')).masked).toBe(false);
    const plain = maskBody(bytes('plain'), masking());
    expect([plain.masked, searchedIn(plain)]).toEqual([false, ['plain']]);
  });

  test.each([
    ['cut off', bytes('{"a":')],
    ['too deep', bytes(nested(5000))],
    ['binary', new Uint8Array([0x80, 4, 0x95, 0])],
    ['in base64', bytes(btoa('{"card":"4242424242424242","pin":4821}'))],
  ])('that is %s is hidden whole, with all that may repeat it', (_, body) => {
    const policy = masking('/z');
    const { bytes: shown, hiddenValues } = maskBody(body, policy);
    expect([textOf(shown), searchedIn({ bytes: shown })]).toEqual([MASK, []]);
    expect(maskText('José gave 4821', hiddenValues)).toBe(MASK);
    const type = ['content-type', 'application/x-python-serialize'];
    expect(maskHeaders([type, ['kwargsrepr', "{'pin': 4821}"]], policy, hiddenValues)).toEqual([
      type,
      ['kwargsrepr', MASK],
    ]);
  });

  test('of plain text takes only its words out of errors until someone has chosen masks', () => {
    const undecided = { ...showing(), undecided: true };
    const errorOf = (body, policy) =>
      maskText('José gave 4821', maskBody(bytes(body), policy).hiddenValues);
    const form = 'name=Jos%C3%A9&pin=4821';
    expect(errorOf(form, undecided)).toBe(`${MASK} gave ${MASK}`);
    expect(errorOf(form, showing())).toBe(MASK);
    expect(errorOf(btoa(form.repeat(2)), undecided)).toBe(MASK);
  });

  test('keeps its shape and none of its values when all is hidden', () => {
    const blank = (_, value) => (value !== null && typeof value === 'object' ? value : MASK);
    holds(
      fc.property(fc.json(), (json) => {
        const shown = textOf(maskBody(bytes(json), showing()).bytes);
        expect(JSON.parse(shown)).toEqual(JSON.parse(json, blank));
      }),
      300,
    );
  });

  test('takes only pointers as paths', () => {
    const valid = ['/a/*/b', 'a.b', '', '/~'].map(
      (path) => pointerPatternSchema.safeParse(path).success,
    );
    expect(valid).toEqual([true, false, false, false]);
  });
});

describe('JSON inside a string', () => {
  const wrap = (value) => JSON.stringify({ Message: JSON.stringify(value) });
  const order = (email, id = 1) => ({ id, note: 'Zü\n"x"', customer: { email } });
  const email = masking('/Message/customer/email');
  const show = (body, policy) => textOf(maskBody(bytes(body), policy).bytes);

  test('is masked where a path goes on into it, and changes nowhere else', () => {
    const spell = (json) => json.replaceAll('ü', '\\u00fc');
    expect(show(spell(wrap(order('a@example.com'))), email)).toBe(spell(wrap(order(MASK))));
    const twice = (value) => wrap({ Message: JSON.stringify(value) });
    expect(show(twice([{ a: { b: 1 } }, 2]), masking('/Message/Message/*/a'))).toBe(
      twice([{ a: MASK }, 2]),
    );
    expect(show(JSON.stringify('{"a":1}'), masking('/a'))).toBe(JSON.stringify(`{"a":"${MASK}"}`));
    expect(show(wrap({ id: 1, to: 'x' }), showing('/Message/id'))).toBe(wrap({ id: 1, to: MASK }));
    expect(show('{"Message":"[urgent] call"}', email)).toBe('{"Message":"[urgent] call"}');
  });

  test.each([email, masking('/Message'), showing()])('keeps its values out under %j', (policy) => {
    const { hiddenValues, ...shown } = maskBody(bytes(wrap(order('a@ex.io'))), policy);
    expect(maskText('No mailbox a@ex.io', hiddenValues)).toBe(`No mailbox ${MASK}`);
    expect(searchedIn(shown).join()).not.toContain('a@ex.io');
  });

  test('is hidden whole where it cannot be parsed', () => {
    const cut = JSON.stringify({ Message: '{"customer":{"email":"a@ex.io' });
    expect(show(cut, email)).toBe(`{"Message":"${MASK}"}`);
    expect(maskText('No mailbox a@ex.io', maskBody(bytes(cut), email).hiddenValues)).toBe(MASK);
  });

  test.each([
    [{ op: 'copy', from: '/Message', path: '/Copy' }, 'forbidden'],
    [{ op: 'substitute', path: '/Message', find: 'email', replacement: 'mail' }, 'forbidden'],
    [{ op: 'replace', path: '/Message', valueText: JSON.stringify(wrap(order(MASK))) }, 'invalid'],
    [{ op: 'add', path: '/Message', valueText: '"[\\"\\\\u005bhidden]\\"]"' }, 'invalid'],
  ])('cannot be read, or saved masked, by %j', (step, code) => {
    const body = bytes(wrap(order('a@ex.io')));
    expect(problemOf(() => applyPatchKeepingHidden(body, [step], email)).code).toBe(code);
  });
});

describe('error text', () => {
  test.each([
    ['no account DE8937', 'de8937', 'no account #'],
    ['{"e":"Zo\\u00eb \\"Z\\" left"}', 'Zoë "Z"', '{"e":"# left"}'],
    ['?to=zo%C3%AB%40example.com&n=A+B', 'zoë@example.com', '?to=#&n=A+B'],
    ['?n=Sample+Person', 'Sample Person', '?n=#'],
    ['<p>O&#39;Sample &amp; Co</p>', "O'Sample & Co", '<p>#</p>'],
    ['İİ card 4242424242424242 is bad', '4242424242424242', 'İİ card # is bad'],
    ['too long: "a private note about"', 'a private note about someone', 'too long: "#bout"'],
    ['42 of 1425, x42', '42', '# of 1425, x42'],
    ['expected true - got null', 'true', 'expected true - got null'],
    ['card 4242-4242-4242-4242.', '4242424242424242', 'card #.'],
    ['a - b', '-', 'a - b'],
  ])('%j loses %j', (text, value, shown) => {
    expect(maskText(text, [value, ''])).toBe(shown.replaceAll('#', MASK));
  });

  test('loses any value, however it is escaped', () => {
    const twice = (value) => JSON.stringify(JSON.stringify(value)).slice(3, -3);
    const spell = fc.constantFrom(String, encodeURIComponent, twice);
    holds(
      fc.property(
        fc.string({ unit: 'grapheme', maxLength: 40, size: 'max' }),
        spell,
        (middle, write) => {
          const value = `abc${middle}xyz`;
          expect(maskText(`(${write(value)})`, [value])).toBe(`(${MASK})`);
        },
      ),
      500,
    );
  });
});

test('headers lose hidden values, or all values but those that describe the body', () => {
  const type = ['Content-Type', 'application/json'];
  const headers = [
    type,
    ['x-for', 'acct 4821'],
    ['x-n', { type: 'number', value: '7' }],
    ['x-raw', { type: 'bytes', value: btoa('4821') }],
  ];
  expect(maskHeaders(headers, masking('/a'), ['4821', 'json'])).toEqual([
    type,
    ['x-for', `acct ${MASK}`],
    headers[2],
    ['x-raw', MASK],
  ]);
  expect(maskHeaders(headers, showing(), []).map(([, value]) => value)).toEqual([
    type[1],
    MASK,
    MASK,
    MASK,
  ]);
});

test('a header too long to search is hidden only where something is', () => {
  const headers = [['x-long', 'a'.repeat(200_000)]];
  expect(maskHeaders(headers, masking('/a'), ['4821'])).toEqual([['x-long', MASK]]);
  expect(maskHeaders(headers, masking('/a'), [])).toEqual(headers);
});

describe('a patch to a masked body', () => {
  const body = bytes(
    '{"card":{"pan":"4242"},"city":"Lyon","list":["a","b","c"],"rows":[{"x":1},{"x":2}]}',
  );
  const policy = masking('/*/pan', '/list/1', '/rows/*/x');
  const run = (operations, under = policy) =>
    applyPatchKeepingHidden(body, [operations].flat(), under);

  test.each([
    { op: 'test', path: '/card/pan', valueText: '"4242"' },
    { op: 'test', path: '/card/pan', valueText: '"wrong"' },
    { op: 'test', path: '', valueText: '{}' },
    { op: 'copy', from: '/card/pan', path: '/city' },
    { op: 'move', from: '/rows', path: '/others' },
    { op: 'remove', path: '/list/0' },
    { op: 'add', path: '/list/1', valueText: '1' },
    { op: 'move', from: '/list/0', path: '/first' },
    { op: 'copy', from: '/city', path: '/list/0' },
  ])('may not %j', (operation) => {
    expect(problemOf(() => run(operation)).code).toBe('forbidden');
  });

  test.each([
    { op: 'replace', path: '/card/pan', valueText: '"1"' },
    { op: 'move', from: '/city', path: '/town' },
    { op: 'remove', path: '/list/1' },
    { op: 'remove', path: '/rows/0' },
    { op: 'add', path: '/list/-', valueText: '1' },
  ])('may %j', (operation) => {
    expect(() => run(operation)).not.toThrow();
  });

  test('may not shift a value off its masked index, even to where all is hidden', () => {
    const shift = { op: 'add', path: '/list/0', valueText: '1' };
    expect(problemOf(() => run(shift, { ...policy, hideAll: true })).code).toBe('forbidden');
  });

  test('may not shift a value to a visible index, or save the mask', () => {
    const shift = { op: 'remove', path: '/list/0' };
    expect(problemOf(() => run(shift, showing('/list/0'))).code).toBe('forbidden');
    const saving = { op: 'replace', path: '/card', valueText: `{"pan":"${MASK}"}` };
    expect(problemOf(() => run(saving)).message).toContain('patch[0].value');
  });
});

test.each(['base64', 'base64url', 'hex'])('text loses a hidden value inside %s', (encoding) => {
  for (const lead of ['', 'a', 'ab']) {
    const encoded = Buffer.from(`${lead}{"to":"José?>>1234"}`).toString(encoding);
    expect(
      maskText(`refused body=${encoded}, request 0123456789abcdef`, ['José?>>1234', '7']),
    ).toBe(`refused body=${MASK}, request 0123456789abcdef`);
  }
});

test.each([
  ['For [hidden] alone', 'For 4111 1111 alone', true],
  ['[hidden] and [hidden]', 'ann and bo and cy', true],
  ['Plain', 'Plain', true],
  ['Plain', 'Plainer', false],
  ['For [hidden] alone', 'For 4111 too', false],
  ['For [hidden] alone', 'For alone', false],
  ['[hidden] or [hidden]', 'ann and bo', false],
])('whether %j may be the mask of %j: %j', (stored, typed, expected) => {
  expect(mayBeMaskOf(stored, typed)).toBe(expected);
});

test('a note loses what identifies, and keeps the words that a body shares with it', () => {
  const hidden = [
    'NL00TEST0123',
    'Sample Payee',
    'Oxbridge',
    'approved',
    'REFUND',
    'iban_code',
    '2',
  ];
  expect(
    maskTyped('Refund approved by 2: sample payee of Oxbridge gave iban_code nl00test0123', hidden),
  ).toBe(`Refund approved by 2: ${MASK} of ${MASK} gave iban_code ${MASK}`);
});

test.each([
  ['NL00TEST0123456789', 'nl00 test 0123 4567 89'],
  ['NL00 TEST 0123 4567 89', 'NL00TEST0123456789'],
  ['+31600000000', '31 (6) 0000\u00a00000'],
  ['Sample Payee', 'Sample\n  Payee'],
  [UNKNOWN_VALUES, '4242 4242 4242 4242'],
])('a note loses %j when it is typed as %j', (value, typed) => {
  expect(maskTyped(`Case 7: ${typed} is new`, [value])).toBe(`Case 7: ${MASK} is new`);
});

test.each([
  'Zq&oslash;rn O&#x27;Zqrien',
  'ZQ&OSLASH;RN O&APOS;ZQRIEN',
  'Zq&amp;oslash;rn O&amp;#39;Zqrien',
  String.raw`Zq\xf8rn O'Zqrien`,
  String.raw`Zq\xc3\xb8rn O\'Zqrien`,
  String.raw`Zq\\xc3\\xb8rn O\\'Zqrien`,
  String.raw`Zq\303\270rn O''Zqrien`,
  String.raw`Zq\370rn O\047Zqrien`,
  String.raw`Zq\u{f8}rn O\x{27}Zqrien`,
  String.raw`Zq\U000000f8rn\ O\&#x27;Zqrien`,
  "Zqørn O''Zqrien",
  'Zq%F8rn+O%u0027Zqrien',
  'Zq%25C3%25B8rn%2520O%2527Zqrien',
])('text loses a hidden value that is written as %s', (spelling) => {
  const rest = String.raw`in C:\temp\u{110000} &unknown; 100%`;
  expect(maskText(`Bad (${spelling}) ${rest}`, ["Zqørn O'Zqrien"])).toBe(`Bad (${MASK}) ${rest}`);
});

test.each([
  ['first.last\x1b@secret.example', String.raw`first.last\e@secret.example`],
  ['q#{x}\x1bw@secret.example', String.raw`q\#{x}\ew@secret.example`],
  ['q#{x}', String.raw`q\#{x}`],
  ['a\x07b\vc\x7fd\u{e0001}e', String.raw`a\ab\vc\x7Fd\u{E0001}e`],
  [String.raw`CORP\adam & co`, String.raw`CORP\adam &amp; co`],
])('text loses %j when it is written as %s', (value, spelling) => {
  expect(maskText(`bad "${spelling}"`, [value])).toBe(`bad "${MASK}"`);
});
