import zlib from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { derivePatch } from '@/domain/corrections/derive-patch';
import { parsePatch } from '@/domain/corrections/derive-steps';
import { inspectBody } from '@/domain/payloads/body';
import { applyPatch } from '@/domain/payloads/patch';
import { areHeavy, decodeBody } from '@/server/services/destinations/payloads/decode';
import { toFormatColumns } from '@/server/services/destinations/payloads/format';
import { bodyAt } from '@/server/services/destinations/payloads/packed';
import { repack } from '@/server/services/destinations/payloads/repack';
import { textOf } from '../support/bytes';
import { AVRO, framed, PROTOBUF } from '../support/payloads';
import { holds } from '../support/property';

const MIB = 2 ** 20;

function packed(body, { format = null, headers = [], type = null } = {}) {
  return bodyAt(toFormatColumns(format), type, { body, headers });
}
const shown = (...given) => textOf(decodeBody(packed(...given)).bytes);
const faultOf = (...given) => decodeBody(packed(...given)).undecoded;

function correct(body, options, patch) {
  const base = packed(body, options);
  const decoded = decodeBody(base);
  const steps = parsePatch(typeof patch === 'string' ? patch : JSON.stringify(patch));
  return Buffer.from(repack(base, decoded, applyPatch(decoded.bytes, steps), steps));
}
const set = (path, value) => [{ op: 'add', path, value }];

describe('compression', () => {
  const TEXT = '{ "n": 9007199254740993,\r\n  "fee": 2.50, "city": "x" }\n';
  const inBase64 = [
    (text) => Buffer.from(zlib.gzipSync(text).toString('base64')),
    (bytes) => zlib.gunzipSync(Buffer.from(bytes.toString(), 'base64')),
  ];
  const twice = [
    (text) => zlib.brotliCompressSync(zlib.gzipSync(text)),
    (bytes) => zlib.gunzipSync(zlib.brotliDecompressSync(bytes)),
  ];

  test.each([
    ['Content-Encoding', 'GZIP', zlib.gzipSync, zlib.gunzipSync],
    ['content-encoding', 'deflate', zlib.deflateSync, zlib.inflateSync],
    ['content-encoding', 'deflate', zlib.deflateRawSync, zlib.inflateRawSync],
    ['content-encoding', 'br', zlib.brotliCompressSync, zlib.brotliDecompressSync],
    ['content-encoding', 'gzip, br', ...twice],
    [':contentEncoding', 'gzip:UTF-8', zlib.gzipSync, zlib.gunzipSync],
    ['rbs2-content-encoding', 'gzip', zlib.gzipSync, zlib.gunzipSync],
    ['compression', 'application/x-gzip', zlib.deflateSync, zlib.inflateSync],
    ['ContentEncoding', 'gzip', ...inBase64],
  ])('%s: %s is unpacked, and a correction is packed as it came', (name, value, pack, unpack) => {
    const options = { headers: [[name, value]] };
    expect(shown(pack(TEXT), options)).toBe(TEXT);
    const corrected = correct(pack(TEXT), options, set('/city', 'y'));
    expect(unpack(corrected).toString()).toBe(TEXT.replace('x', 'y'));
  });

  const GZIP = { headers: [['content-encoding', 'gzip']] };

  test('a patch that changes nothing keeps the stored bytes', () => {
    const body = zlib.gzipSync(TEXT, { level: 0 });
    expect(correct(body, GZIP, set('/city', 'x'))).toEqual(body);
  });

  test('JSON whose header still says gzip is read as it is', () => {
    expect(decodeBody(packed(Buffer.from(TEXT), GZIP))).toMatchObject({
      layers: [],
      undecoded: null,
    });
  });

  test('a stream that is cut short, or has more after it, stays as it is', () => {
    expect(faultOf(zlib.gzipSync(TEXT).subarray(0, -3), GZIP)).toBe('corrupt');
    const more = Buffer.concat([zlib.deflateRawSync(TEXT), Buffer.from('more')]);
    expect(faultOf(more, { headers: [['content-encoding', 'deflate']] })).toBe('corrupt');
  });

  test('25 MiB are unpacked and one byte more is not, and a small body can be heavy', () => {
    const of = (size) => packed(zlib.gzipSync(Buffer.alloc(size, 'a'), { level: 1 }), GZIP);
    expect(decodeBody(of(25 * MIB)).bytes.length).toBe(25 * MIB);
    const over = of(25 * MIB + 1);
    expect(decodeBody(over)).toMatchObject({ layers: [], undecoded: 'too_large' });
    expect([areHeavy(of(100_000)), areHeavy(of(100_000), of(100_000))]).toEqual([false, true]);
  });
});

describe('Protobuf', () => {
  const { format, order } = PROTOBUF;

  test('is shown with the names of its .proto file, exact numbers and its zeros', () => {
    expect(shown(order, { format })).toBe(
      '{"id":9007199254740993,"customer":{"name":"Buyer","email_address":"sample@example.com"},' +
        '"lines":[{"sku":"kettle","quantity":1,"weight":0.1},{"sku":"teapot","quantity":2,"weight":1.5}],' +
        '"total_minor":-1990,"currency":"EUR","status":"PAID","labels":{"channel":"web"},' +
        '"placed_at":"2026-03-25T14:04:00Z","city":"Zürich","coupons":[7,-1],' +
        '"gift_for":{"@type":"type.googleapis.com/shop.Customer","name":"Friend","email_address":"friend@example.com"},' +
        '"extra":{"note":"wrapping"},"points":"5","express":false}',
    );
  });

  test('a value that a later one replaces is kept out of error text, as unknown fields are', () => {
    const unnamed = (body) => decodeBody(packed(body, { format })).layers[0].unnamedValues;
    const later = correct(
      correct(order, { format }, set('/customer/email_address', 'later@example.com')),
      { format },
      set('/labels/channel', 'till'),
    );
    const replaced = ['sample@example.com', 'web'];
    expect(unnamed(order).filter((value) => replaced.includes(value))).toEqual([]);
    const joined = Buffer.concat([order, later]);
    expect(shown(joined, { format })).not.toContain('sample@example.com');
    expect(unnamed(joined)).toEqual(expect.arrayContaining(replaced));
  });

  test('a correction is what protoc writes, with each unknown field where it belongs', () => {
    expect(correct(order, { format }, PROTOBUF.patch)).toEqual(PROTOBUF.corrected);
  });

  test('entries that change places keep their unknown fields', () => {
    const moved = correct(order, { format }, [{ op: 'move', from: '/lines/0', path: '/lines/1' }]);
    expect(moved.toString('latin1')).toMatch(/teapot.*south.*kettle.*north/s);
  });

  describe('unknown fields in a list', () => {
    const line = (sku, quantity, unknown?) => {
      const fields = [
        10,
        1,
        sku.charCodeAt(0),
        16,
        quantity,
        ...(unknown ? [0x90, 3, unknown] : []),
      ];
      return [0x1a, fields.length, ...fields];
    };
    const lines = (...all) => Buffer.from(all.flatMap((one) => line(...one)));
    const [AB, TWINS] = [lines(['A', 1, 1], ['B', 2, 2]), lines(['A', 1, 1], ['A', 1, 2])];
    const remove = (index) => ({ op: 'remove', path: `/lines/${index}` });
    const put = (path, value) => ({ op: 'replace', path: `/lines/${path}`, value });
    const append = { op: 'add', path: '/lines/-', value: { sku: 'C', quantity: 1 } };
    const UNCLEAR = 'unclear which entry keeps which';
    const edit = (body, ...all) => {
      const base = packed(body, { format });
      const entries = all.map(([sku, quantity]) => ({ sku, quantity, weight: 0 }));
      const text = JSON.stringify({ ...JSON.parse(shown(body, { format })), lines: entries });
      return {
        asBody: () => Buffer.from(repack(base, decodeBody(base), Buffer.from(text), 'body')),
        asPatch: () => correct(body, { format }, derivePatch(shown(body, { format }), text)),
      };
    };

    test.each([
      [AB, [remove(0), put('0/quantity', 1)], lines(['B', 1, 2])],
      [AB, [remove(0), put('0/sku', 'C')], lines(['C', 2, 2])],
      [AB, [put('0/quantity', 2), put('1/quantity', 1)], lines(['A', 2, 1], ['B', 1, 2])],
      [AB, [{ op: 'scale', path: '/lines/*/quantity', by: 2 }], lines(['A', 2, 1], ['B', 4, 2])],
      [AB, [{ ...append, path: '/lines/0' }], lines(['C', 1], ['A', 1, 1], ['B', 2, 2])],
      [TWINS, [remove(0)], lines(['A', 1, 2])],
      [
        AB,
        [
          { op: 'move', from: '/lines/0', path: '/lines/1' },
          put('0/quantity', 1),
          put('1/quantity', 2),
        ],
        lines(['B', 1, 2], ['A', 2, 1]),
      ],
    ])('follow their entries through patch %#', (body, patch, expected) => {
      expect(correct(body, { format }, patch)).toEqual(expected);
    });

    test('are not given to a new entry, or turned into data', () => {
      expect(() => correct(AB, { format }, [remove(1), append])).toThrow(UNCLEAR);
      const copy = [{ op: 'copy', from: '/lines/0', path: '/extra' }];
      expect(() => correct(AB, { format }, copy)).toThrow('unclear where this patch takes them');
    });

    test.each(['asBody', 'asPatch'])(
      'stay through an edit of the text, or it is refused: %s',
      (way) => {
        expect(edit(AB, ['B', 2])[way]()).toEqual(lines(['B', 2, 2]));
        expect(edit(AB, ['A', 5], ['B', 6])[way]()).toEqual(lines(['A', 5, 1], ['B', 6, 2]));
        expect(edit(AB, ['B', 1])[way]).toThrow(UNCLEAR);
        expect(edit(AB, ['B', 3], ['A', 4])[way]).toThrow(UNCLEAR);
        expect(edit(AB, ['C', 7], ['A', 3], ['B', 2])[way]).toThrow(UNCLEAR);
      },
    );

    test('a whole body cannot say which of two entries that look alike was removed', () => {
      expect(edit(TWINS, ['A', 1]).asBody).toThrow(UNCLEAR);
    });
  });

  test('Confluent’s framing names the message, and a correction keeps it', () => {
    const options = { format: { ...format, messages: [{ name: 'shop.Order', schemaId: 7 }] } };
    expect(correct(framed(7, order, [0]), options, PROTOBUF.patch)).toEqual(
      framed(7, PROTOBUF.corrected, [0]),
    );
    const name = Buffer.from('\n\x01a');
    expect(shown(framed(7, name, [2, 2]), options)).toBe('{"name":"a","email_address":""}');
    expect(shown(framed(9, name, [4, 0, 0]), { format })).toBe(
      '{"sku":"a","quantity":0,"weight":0}',
    );
    expect(faultOf(framed(8, order, [0]), options)).toBe('no_schema');
  });

  test('the event type chooses the message, and JSON stays JSON', () => {
    const messages = [{ name: 'shop.Customer', type: 'customer.*' }];
    const options = (type) => ({ format: { ...format, messages }, type });
    expect(shown(Buffer.from('\n\x01a'), options('customer.added'))).toContain('"name":"a"');
    expect(faultOf(order, options('customer.added'))).toBe('mismatch');
    expect(faultOf(order, options('order.placed'))).toBe('no_schema');
    expect(shown(Buffer.from('{"a":1}'), { format })).toBe('{"a":1}');
  });

  test('a time that is out of range is shown by its fields, and can be mended', () => {
    const inMilliseconds = correct(
      order,
      { format },
      set('/placed_at', { seconds: 1774447440000 }),
    );
    expect(shown(inMilliseconds, { format })).toContain('{"seconds":1774447440000,"nanos":0}');
    const scale = [{ op: 'scale', path: '/placed_at/seconds', by: 0.001 }];
    expect(correct(inMilliseconds, { format }, scale)).toEqual(order);
  });

  test.each([
    [
      '/lines/1/quantity',
      -1,
      'quantity must be a whole number from 0 to 4294967295. See /lines/1/quantity',
    ],
    ['/total_minor', 19.9, 'total_minor must be a whole number'],
    ['/status', 'SENT', 'status must be one of NEW, PAID'],
    ['/customer/phone', '1', 'customer has no such field. See /customer/phone'],
    ['/locker', 4, 'locker cannot be set together with city'],
    ['/placed_at', 'today', 'placed_at must be a google.protobuf.Timestamp'],
  ])('%s cannot be %j', (path, value, message) => {
    expect(() => correct(order, { format }, set(path, value))).toThrow(message);
  });

  test.each([
    ['descriptorSet', { descriptorSet: btoa('syntax = "proto3";') }, 'Not a descriptor set'],
    [
      'messages[0].name',
      { messages: [{ name: 'Order' }] },
      'shop.Customer, shop.Order, shop.Order.Line',
    ],
  ])('a wrong %s is refused', (field, change, message) => {
    expect(() => toFormatColumns({ ...format, ...change })).toThrow(`bodyFormat.${field}`);
    expect(() => toFormatColumns({ ...format, ...change })).toThrow(message);
  });
});

describe('Avro', () => {
  const { format, order, schema } = AVRO;
  const of = (one) => ({ format: { kind: 'avro', schemas: [{ schema: one }] } });

  test('is shown with unions unwrapped, and exact longs and decimals', () => {
    expect(shown(order, { format })).toBe(
      '{"id":9007199254740993,"customer":{"email":"sample@example.com"},"total":-19.90,"currency":"EUR",' +
        '"lines":[{"sku":"kettle","quantity":1,"weight":0.1},{"sku":"teapot","quantity":null,"weight":1.5}],' +
        '"labels":{"city":"Zürich"},"token":"AP8B","express":false,"rate":0.25}',
    );
  });

  test('a correction is what Apache’s library writes, with or without framing', () => {
    expect(correct(order, { format }, AVRO.patch)).toEqual(AVRO.corrected);
    const schemas = [
      { schema: 'string', schemaId: 6 },
      { schema, schemaId: 7 },
    ];
    expect(correct(framed(7, order), { format: { kind: 'avro', schemas } }, AVRO.patch)).toEqual(
      framed(7, AVRO.corrected),
    );
  });

  test('a framed body is read by no schema but its own, and bytes left over are a misfit', () => {
    expect(faultOf(framed(7, order), { format })).toBe('no_schema');
    expect(faultOf(Buffer.concat([order, Buffer.of(0)]), { format })).toBe('mismatch');
  });

  test('a value stays in its branch of a union while it fits', () => {
    const options = of({ type: 'array', items: ['int', 'long', 'string'] });
    const twoLongs = Buffer.of(4, 2, 2, 2, 4, 0);
    const replace = (value) => [{ op: 'replace', path: '/1', value }];
    expect(correct(twoLongs, options, replace(3))).toEqual(Buffer.of(4, 2, 2, 2, 6, 0));
    expect(correct(twoLongs, options, replace('a'))).toEqual(Buffer.of(4, 2, 2, 4, 2, 97, 0));
  });

  test.each([
    [set('/total', 1.999), 'total must be a number of at most 9 digits, 2 of them decimals'],
    [set('/customer/email', 5), 'email must be a string. See /customer/email'],
    [set('/token', 'AA=='), 'token must have 3 bytes'],
    [[{ op: 'remove', path: '/rate' }], 'rate is required'],
  ])('%j is refused', (patch, message) => {
    expect(() => correct(order, { format }, patch)).toThrow(message);
  });

  test('six bytes that stand for billions of values are too large, and heavy', () => {
    const body = packed(
      Buffer.of(0xfe, 0xff, 0xff, 0xff, 0x7f, 0),
      of({ type: 'array', items: 'null' }),
    );
    expect([areHeavy(body), decodeBody(body).undecoded]).toEqual([true, 'too_large']);
  });

  test('a schema that names an unknown type is refused', () => {
    expect(() => packed(order, of({ type: 'array', items: 'Line' }))).toThrow(
      'bodyFormat.schemas[0].schema: Not an Avro schema: undefined type name: Line',
    );
  });
});

test.each([
  ['Protobuf', PROTOBUF],
  ['Avro', AVRO],
])(
  'damaged %s is decoded or left as it is, and is written back as it reads',
  (_, { format, order }) => {
    const columns = toFormatColumns(format);
    const damage = fc.array(fc.tuple(fc.nat(order.length - 1), fc.nat(255)), { maxLength: 3 });
    holds(
      fc.property(damage, (changes) => {
        const body = Buffer.from(order);
        for (const [at, byte] of changes) body[at] = byte;
        const base = bodyAt(columns, null, { body, headers: [] });
        const { bytes, layers, undecoded } = decodeBody(base);
        if (undecoded) return void expect(bytes).toBe(body);
        expect(inspectBody(bytes).kind).toBe('json');
        const again = decodeBody({ ...base, bytes: layers[0].pack(bytes) });
        expect(textOf(again.bytes)).toBe(textOf(bytes));
      }),
      500,
    );
  },
);
