import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { maskQuery } from '@/domain/queries/mask-typed';
import { formatQuery, parseQuery } from '@/domain/queries/query';
import { resolveInstant } from '@/domain/queries/times';
import { collectTokens, tokenize } from '@/domain/queries/search-tokens';
import { problemOf } from '../support/bytes';
import { holds } from '../support/property';

const meaningOf = (q) =>
  parseQuery(q).map(({ qualifier, values, negated }) => ({ qualifier, values, negated }));

describe('queries', () => {
  test('read qualifiers, lists, negation, quotes and free text, with their places', () => {
    expect(parseQuery(' state:open,held -type:"a, b" "error: x" 1,000')).toEqual([
      { qualifier: 'state', values: ['open', 'held'], negated: false, start: 1, end: 16 },
      { qualifier: 'type', values: ['a, b'], negated: true, start: 17, end: 29 },
      { qualifier: null, values: ['error: x'], negated: false, start: 30, end: 40 },
      { qualifier: null, values: ['1,000'], negated: false, start: 41, end: 46 },
    ]);
    expect(parseQuery('  ')).toEqual([]);
    expect(parseQuery('source:urn:shop:1')[0].values).toEqual(['urn:shop:1']);
    expect(parseQuery('outcome:failed batch:12 -batch:3')).toHaveLength(3);
  });

  test.each([
    ['a destinaton:billing', 'destinaton', 'Did you mean "destination"?'],
    ['-dest:billing', 'dest', 'Did you mean "destination"?'],
    ['-priority:high', 'priority', 'Use one of'],
    ['Error: x -stat: open', 'stat', 'Did you mean "state"?'],
    ['tpye:order.paid', 'tpye', 'Did you mean "type"?'],
    ['stat: open', 'stat', 'Did you mean "state"?'],
    ['–state:open', '–state', 'Did you mean "state"?'],
    ['TypeError: x catgory:expired', 'catgory', 'Did you mean "category"?'],
    ['TypeError: x - state:open', '-', 'letter or a digit'],
    ['-state=open', 'state', 'A colon must follow'],
    ['-body.a=1', 'body.a', 'A colon must follow'],
    ['headers.X-Id:7', 'headers.X-Id', 'Did you mean "header.X-Id"?'],
    ['payload.orderId:7', 'payload.orderId', 'Did you mean "body.orderId"?'],
    ['body/ship/country:NO', 'body/ship/country', 'Did you mean "body.ship.country"?'],
    ['body.:x', 'body.', 'Name a field'],
    ['-has:customer.email', 'customer.email', 'Name a field'],
    ['-body.lines[0].sku:A', 'body.lines[0].sku', 'positions'],
    ['-body.a: x', '-body.a:', 'missing'],
    ['-body.sku:A*', 'A*', 'whole values'],
    ['-body.total:>5', '>5', 'equal values'],
    ['-type:*.paid', '*.paid', 'follows the start'],
    ['type:*', '*', 'follows the start'],
    ['assignee:sam', 'sam', 'an email address, me or none'],
    ['is:overdeu', 'overdeu', 'Did you mean "overdue"?'],
    ['state:opne', 'opne', 'Did you mean "open"?'],
    ['state: open', 'state:', 'missing'],
    ['state:open,', 'state:open,', 'missing'],
    ['id:""', 'id:""', 'missing'],
    ['x id:"evt', '"evt', 'never closed'],
    ['id:"a"b', 'id:"a"b', 'whole value'],
    ['status:99', '99', '100 to 599'],
    ['status:5xx', '5xx', '100 to 599'],
    ['item:3,9-7', '9-7', 'range'],
    ['-item:4-', '4-', 'range'],
    ['group:0', '0', 'number'],
    ['after:2026-02-30', '2026-02-30', 'Use a time'],
    ['after:2026-03-01T10:00:00', '2026-03-01T10:00:00', 'Use a time with its zone'],
    ['after:2026-03-01T24:00Z', '2026-03-01T24:00Z', 'Use a time'],
    ['first_after:2026-03-01T10:00+25', '2026-03-01T10:00+25', 'Use a time'],
    ['first_before:1h,2h', 'first_before:1h,2h', 'one time'],
    ['first-after:1h', 'first-after', 'Did you mean "first_after"'],
    ['before:1h,2h', 'before:1h,2h', 'one time'],
    ['outcome:failed', 'outcome:failed', 'one batch'],
    ['outcome:failed -batch:1', 'outcome:failed', 'one batch'],
    ['outcome:failed batch:1,2', 'outcome:failed', 'one batch'],
    ['a * b', '*', 'letter or a digit'],
    ['- a', '-', 'letter or a digit'],
  ])('%s is an error that points at %s', (q, culprit, help) => {
    const { extras, message } = problemOf(() => parseQuery(q));
    expect(extras.errors[0].field).toBe('q');
    expect(q.slice(extras.position.start, extras.position.end)).toBe(culprit);
    expect(message).toContain(help);
  });

  test('read fields, and prefixes of types', () => {
    expect(
      parseQuery('Header.X-Id:a:b,"" -body."a b.C":1 has:body.A,header."B c" type:a.*,"b*"'),
    ).toMatchObject([
      { qualifier: 'field', field: 'header.x-id', values: ['a:b', ''], negated: false },
      { qualifier: 'field', field: 'body.a b.C', values: ['1'], negated: true },
      { qualifier: 'has', values: ['body.A', 'header.b c'] },
      { qualifier: 'type', values: ['b*'], prefixes: ['a.'] },
    ]);
  });

  test.each([
    'NullPointerException: postcode',
    'urn:uuid:3f9d2c1a-77aa-4b21-9c55-0d1e2f3a4b5c',
    'arn:aws:sqs:eu-west-1:123456789012:orders',
    'http://orders.internal:8080/v1',
    'order:1234 priority:high',
    'Connection: close',
    'expected 3 but was: 5',
    'HttpError: 503 - Service Unavailable ---> items: {"sku":"A"} = null',
    'error: null value in column "postcode" of relation "orders", key (id)=("7',
  ])('search for %s as text, beside their qualifiers', (pasted) => {
    const terms = parseQuery(`state:open ${pasted} -type:a`);
    expect(terms.flatMap(({ qualifier }) => qualifier ?? [])).toEqual(['state', 'type']);
    const words = terms.filter(({ qualifier, negated }) => qualifier === null && !negated);
    expect(words.flatMap(({ values }) => tokenize(values[0]))).toEqual(tokenize(pasted));
    expect(meaningOf(formatQuery(terms))).toEqual(meaningOf(`state:open ${pasted} -type:a`));
  });

  test('lose hidden values in fields too', () => {
    const mask = (text) => text.replaceAll('secret', '[hidden]');
    const masked = maskQuery('body.a:secret,1 -has:body.cards.secret type:secret*', mask);
    expect(masked).toBe('body.a:[hidden],1 -has:body."cards.[hidden]" type:[hidden]*');
    expect(parseQuery(masked)).toHaveLength(3);
  });

  test('name the same instant in any zone', () => {
    const now = new Date('2026-03-29T12:00:00Z');
    const at = (value) => resolveInstant(value, now).toISOString();
    expect(at('2026-03-29T03:30:00+02:00')).toBe('2026-03-29T01:30:00.000Z');
    expect(at('2026-03-29')).toBe('2026-03-29T00:00:00.000Z');
    expect(at('24h')).toBe('2026-03-28T12:00:00.000Z');
    expect(at('999999w')).toBe('1970-01-01T00:00:00.000Z');
  });

  test.each([
    '2026-03-01T01:30Z',
    '2026-03-01t01:30:00.0004z',
    '20260301T013000Z',
    '2026-03-01T02:30+01:00',
    '2026-03-01T02:30+0100',
    '2026-02-28T20:30-05',
    '2026-03-01T07+05:30',
    '"2026-03-01 01:30:00 UTC"',
    '"2026-03-01 07:00:00 GMT+5:30"',
  ])('take the time %s', (written) => {
    const [{ values }] = parseQuery(`after:${written}`);
    expect(resolveInstant(values[0], new Date()).toISOString()).toBe('2026-03-01T01:30:00.000Z');
  });

  test('come back the same from formatting', () => {
    const value = fc.string({ unit: fc.constantFrom(...'a1é "\\,:-\n*=[.'), minLength: 1 });
    const negated = fc.boolean();
    const term = fc.oneof(
      fc.record({
        qualifier: fc.constantFrom('id', 'type'),
        values: fc.array(value, { minLength: 1 }),
        negated,
      }),
      fc.record({
        qualifier: fc.constant('has'),
        values: value.map((v) => [`body.${v}`]),
        negated,
      }),
      fc.record({ qualifier: fc.constant(null), values: value.map((v) => [`${v}x`]), negated }),
    );
    holds(
      fc.property(fc.array(term), (terms) => {
        expect(meaningOf(formatQuery(terms))).toEqual(terms);
      }),
      500,
    );
  });
});

describe('search tokens', () => {
  const finds = (document, query) =>
    tokenize(query).every((part) => tokenize(document).some((token) => token.startsWith(part)));

  test('match inner parts, whatever the case or accents', () => {
    expect(tokenize('RF-2041-77 a@b.co Café')).toEqual([
      'rf',
      '2041',
      '77',
      'a',
      'b',
      'co',
      'cafe',
    ]);
    expect(finds('evt_9f3', '9F')).toBe(true);
    expect(finds('evt_9f3', 'evt_8')).toBe(false);
    expect(finds('ΟΔΟΣΑ', 'ΟΔΟΣ')).toBe(true);
  });

  test.each([
    ['Łódź', 'lodz', true],
    ['Hauptstrasse', 'HAUPTSTRAẞE', true],
    ['Tromsø', 'tromso', true],
    ['Işık', 'isik', true],
    ['заказ №12345', '12345', true],
    ['ＡＢＣ１２', 'abc1', true],
    ['注文の処理中に在庫不足が発生しました', '在庫不足', true],
    ['注文の処理中に在庫不足が発生しました', '在不', false],
    ['東京都渋谷区', '区', true],
    ['订单A17库存不足', 'a17', true],
    ['ｻｰﾊﾞｰエラー', 'サーバー', true],
  ])('of %s match %s: %s', (document, query, isFound) => {
    expect(finds(document, query)).toBe(isFound);
  });

  test('match any prefix, and hold up to 64 letters and digits', () => {
    const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.stringMatching(/^[a-z]{60,200}$/));
    holds(
      fc.property(text, fc.nat(200), (document, length) => {
        expect(finds(document, [...document].slice(0, length).join(''))).toBe(true);
        for (const token of tokenize(document)) expect(token).toMatch(/^[\p{L}\p{N}]{1,64}$/u);
      }),
      500,
    );
  });

  test('are collected once each, and a long text does not crowd out the next', () => {
    expect(collectTokens(['a b a', 'c d'], 3)).toEqual({ tokens: ['a', 'b', 'c'], isCut: true });
    expect(collectTokens(['a b a', null, 'c'], 3).isCut).toBe(false);
    expect(collectTokens([`${'x '.repeat(1e6)}cause`, 'last'], 10)).toEqual({
      tokens: ['x', 'cause', 'last'],
      isCut: true,
    });
  });
});
