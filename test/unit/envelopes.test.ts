import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { derivePatch } from '@/domain/corrections/derive-patch';
import { deriveSteps, parsePatch } from '@/domain/corrections/derive-steps';
import { applyPatchKeepingHidden } from '@/domain/masking/patch';
import { matchPath } from '@/domain/masking/path-matches';
import { maskBody } from '@/domain/masking/payload';
import { maskSteps } from '@/domain/masking/steps';
import { maskText, UNKNOWN_VALUES } from '@/domain/masking/text';
import { prettyJson } from '@/domain/payloads/body';
import { unfoldJson } from '@/domain/payloads/unfold';
import { bytes, searchedIn, textOf } from '../support/bytes';

const { stringify } = JSON;
const EMAIL = 'sample@example.com';
const PAYLOAD = { order: 1, customer: { email: EMAIL, name: 'Sample' } };
const NOTHING = { hideAll: false, maskPaths: [], visiblePaths: [] };
const POLICY = { ...NOTHING, maskPaths: ['/customer/email'] };
const SNS = { Type: 'Notification', Message: stringify(PAYLOAD) };

const mask = (value, policy = POLICY) => maskBody(bytes(stringify(value)), policy);
const patch = (text, steps, policy = NOTHING) =>
  textOf(applyPatchKeepingHidden(bytes(text), parsePatch(stringify(steps)), policy));

describe('a mask that was written for the payload', () => {
  test.each([
    ['SNS', SNS],
    ['EventBridge', { 'detail-type': 'Order', detail: PAYLOAD }],
    ['EventBridge through SNS', { Message: stringify({ detail: PAYLOAD }) }],
    [
      'Lambda’s record of an SQS batch',
      { requestPayload: { Records: [{ body: stringify(SNS) }] } },
    ],
    ['MassTransit', { messageType: [], message: PAYLOAD }],
    ['a batch of CloudEvents', [{ data: PAYLOAD }, { data: PAYLOAD }]],
    ['Celery', [[PAYLOAD], PAYLOAD, { chain: null }]],
    ['a Celery chain', [[], {}, { chain: [{ task: 'pay', kwargs: PAYLOAD }] }]],
    ['a Celery errback', [[], {}, { errbacks: [{ task: 'undo', args: [PAYLOAD] }] }]],
    [
      'a Celery group',
      [
        [],
        {},
        { chord: { kwargs: { tasks: [{ options: { link_error: [{ kwargs: PAYLOAD }] } }] } } },
      ],
    ],
    [
      'a Celery chord’s header',
      [[], {}, { chain: [{ kwargs: { header: [{ kwargs: PAYLOAD }] } }] }],
    ],
    ['Celery’s chunks', [[], { it: [[PAYLOAD]] }, {}]],
    ['Firehose', { records: [{ data: PAYLOAD }] }],
    ['Sidekiq', { class: 'Ship', args: [7, PAYLOAD] }],
  ])('holds inside %s', (_, envelope) => {
    const { bytes: shown, hiddenValues } = mask(envelope);
    expect(textOf(shown)).toBe(stringify(envelope).replaceAll(EMAIL, '[hidden]'));
    expect(hiddenValues).toEqual([EMAIL]);
  });

  test('leaves alone an ordinary body’s fields that are named as Celery’s are', () => {
    const body = { link: btoa('https://example.com/a?b'), data: { options: "{'a': 1}" } };
    expect(textOf(mask(body).bytes)).toBe(stringify(body));
  });

  test('hides the whole of a payload in base64, if it hides any of it', () => {
    const { bytes: shown, hiddenValues } = mask({ data_base64: btoa(stringify(PAYLOAD)) });
    expect(textOf(shown)).toBe('{"data_base64":"[hidden]"}');
    expect(maskText(`No ${EMAIL} for Sample`, hiddenValues)).toBe('No [hidden] for Sample');
    const harmless = mask({ message: { data: btoa('{"city":"Oslo"}') } });
    expect([harmless.masked, searchedIn(harmless).at(-1)]).toEqual([false, 'Oslo']);
  });

  const JSON_TEXT = stringify({ ...PAYLOAD, note: '???>>>???~~~' });
  const base64 = (text, encoding = 'base64') => Buffer.from(text).toString(encoding);

  test.each([
    ['URL-safe', base64(JSON_TEXT, 'base64url')],
    ['in lines', `${base64(JSON_TEXT).replace(/.{76}/g, '$&\n')}\n`],
    ['in lines of MIME', base64(JSON_TEXT).replace(/.{76}/g, '$&\r\n')],
    ...['\n ', ' ', '\t', '\r\n', '\uFEFF'].map((start) => [
      `after ${stringify(start)}`,
      base64(start + JSON_TEXT),
    ]),
    ['encoded twice', base64(stringify(JSON_TEXT))],
    ['encoded twice after a space', base64(stringify(` ${JSON_TEXT}`))],
  ])('finds JSON in base64 that is %s', (_, data) => {
    const { bytes: shown, hiddenValues } = mask({ data });
    expect(textOf(shown)).toBe('{"data":"[hidden]"}');
    expect(maskText(`No ${EMAIL} for Sample`, hiddenValues)).toBe('No [hidden] for Sample');
    expect(searchedIn(mask({ data }, NOTHING))).toContain('Sample');
  });

  test('shows words and ids where a payload may be, and XML or base64 anywhere else', () => {
    const args = ['InternalServerError', 'cus_NffrFeUfNV2Hib', 'ab12'.repeat(16), '<nil>'];
    expect(
      mask({ args, body: '<p>Hello</p>', html: '<p>Hello</p>', signature: base64('some bytes') })
        .masked,
    ).toBe(false);
  });

  test.each([
    stringify(PAYLOAD).slice(0, -2),
    gzipSync(stringify(PAYLOAD)).toString('base64'),
    `<?xml version="1.0"?><email>${EMAIL}</email>`,
    base64(`<email>${EMAIL}</email>`),
    base64(`\x0a\x13${EMAIL}.`),
    base64([8, 200, 1, 16, 255, 255, 3, 24, 129, 1]),
    base64(base64(JSON_TEXT)),
    base64(Buffer.from(JSON_TEXT, 'utf16le')),
  ])('hides a payload that cannot be read: %s', (Message) => {
    const { bytes: shown, hiddenValues } = mask({ Message });
    expect(textOf(shown)).toBe('{"Message":"[hidden]"}');
    expect(hiddenValues).toContain(UNKNOWN_VALUES);
  });

  test('holds under no other key, and a visible path uncovers nothing in an envelope', () => {
    expect(mask({ previous: PAYLOAD, message: 'Thanks' }).masked).toBe(false);
    const financial = { ...NOTHING, hideAll: true, visiblePaths: ['/order'] };
    expect(textOf(mask({ data: { order: 1 } }, financial).bytes)).toBe(
      '{"data":{"order":"[hidden]"}}',
    );
    const matches = (as) => matchPath(bytes(stringify(SNS)), '/order', NOTHING, as);
    expect([matches('masked'), matches('visible')]).toEqual(['matched', 'missed']);
  });

  test('cannot be got round by a patch, and holds in its steps', () => {
    const text = stringify(SNS);
    expect(
      textOf(maskBody(bytes(patch(text, [{ op: 'remove', path: '/Type' }], POLICY)), POLICY).bytes),
    ).not.toContain(EMAIL);
    for (const step of [
      { op: 'move', from: '/Message', path: '/other' },
      { op: 'copy', from: '/Message/customer', path: '/Message/other' },
      { op: 'test', path: '/Message/customer/email', value: EMAIL },
    ])
      expect(() => patch(text, [step], POLICY)).toThrow('hidden value');
    const [step] = maskSteps([{ op: 'add', path: '/detail', valueText: stringify(SNS) }], POLICY);
    expect(step.valueText).toBe(text.replace(EMAIL, '[hidden]'));
  });
});

describe('JSON in a string', () => {
  test('is searched by its values', () => {
    const Message = '{"city": "Z\\u00fcrich", "note": "gift\\nwrapping"}';
    expect(searchedIn(mask({ Message }, NOTHING))).toEqual(['Zürich', 'gift\nwrapping']);
  });

  test('is patched in place, and the rest keeps its escapes, numbers and spacing', () => {
    const text = String.raw`{"m": " {\u0022url\u0022: \"a\/b\",\n \"fee\": 2.50, \"l\": [{\"n\":\"1\"},{\"n\":\"2\"}]}\n"}`;
    expect(patch(text, [{ op: 'convert', path: '/m/l/*/n', to: 'number' }])).toBe(
      text.replace(/\\"(\d)\\"/g, '$1'),
    );
    const twice = stringify({ a: stringify({ b: stringify({ c: 1 }) }) });
    expect(patch(twice, [{ op: 'add', path: '/a/b/d', value: 'say "hi"' }])).toBe(
      stringify({ a: stringify({ b: stringify({ c: 1, d: 'say "hi"' }) }) }),
    );
  });

  test('a patch cannot tell which keys a hidden string holds', () => {
    for (const key of ['order', 'other']) {
      const steps = [{ op: 'remove', path: `/Message/${key}` }];
      expect(() => patch(stringify(SNS), steps, { ...NOTHING, hideAll: true })).toThrow(
        'nothing at this path',
      );
    }
  });

  test('a patch cannot nest it so deeply that masks would lose their way', () => {
    const value = JSON.parse('['.repeat(200) + ']'.repeat(200));
    expect(() =>
      patch(stringify({ m: '[1,"secret"]' }), [{ op: 'add', path: '/m/-', value }], {
        ...NOTHING,
        maskPaths: ['/m/1'],
      }),
    ).toThrow('200 deep');
  });

  test('an edit beside a mask gives a patch, and steps, that go into it', () => {
    const before = textOf(mask(SNS).bytes);
    const after = before.replace(':1,', ':100,');
    expect(derivePatch(before, after)).toBe(
      '[{"op":"replace","path":"/Message/order","value":100}]',
    );
    expect(deriveSteps(before, after)).toEqual([
      { op: 'scale', path: '/Message/order', by: '100', decimals: 0 },
    ]);
  });

  test('is laid out for a diff', () => {
    expect(unfoldJson(prettyJson(stringify({ m: '{"a":1.0}' })))).toBe(
      '{\n  "m": /* JSON in a string */ {\n    "a": 1.0\n  }\n}',
    );
  });
});
