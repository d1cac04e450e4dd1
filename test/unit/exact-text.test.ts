import { expect, test } from 'vitest';
import { splitInvisible } from '@/domain/common/invisible';
import { prettyJsonStart } from '@/domain/payloads/body';

function describePieces(text: string) {
  const pieces = splitInvisible(text);
  expect(pieces.map((piece) => piece.text).join('')).toBe(text);
  return pieces
    .map((piece) =>
      piece.name ? `[${piece.name}]` : piece.kind === 'plain' ? piece.text : `<${piece.text}>`,
    )
    .join('');
}

test.each([
  ['invoice\u202efdp.exe', 'invoice[RLO]fdp.exe'],
  ['a\u200b\u200b\u200bb\u00a0c\0', 'a[ZWSP×3]b[NBSP]c[NUL]'],
  ['\ufeff\u2066\u2028\u3164\u{e0041}', '[BOM LRI U+2028 +2]'],
  ['a\rb\r\nc\td', 'a[CR]b\r\nc\td'],
  ['a\u200db\ufe0f', 'a[ZWJ]b[U+FE0F]'],
  ['["אב","גד"] 12', '["<אב>","<גד>"] 12'],
  ['שלום, עולם 12', '<שלום, עולם> 12'],
  ['אב\u202eגד', '<אב>[RLO]<גד>'],
  ['Zoë 日本語 ❤️ 👩🏽‍💻 🏳️‍🌈 1️⃣', 'Zoë 日本語 ❤️ 👩🏽‍💻 🏳️‍🌈 1️⃣'],
])('%j is drawn as %j', (text, drawn) => {
  expect(describePieces(text)).toBe(drawn);
});

test('a flood of invisible characters makes a bounded number of pieces, and loses none', () => {
  const text = 'a\u200b'.repeat(500_000);
  const pieces = splitInvisible(text);
  expect(pieces.length).toBeLessThan(5005);
  expect(pieces.at(-1).kind).toBe('rest');
  expect(pieces.map((piece) => piece.text).join('')).toBe(text);
});

test('JSON that is cut anywhere is laid out with nothing lost', () => {
  const json = '{"a":[1.5e3,true,{}],"b\\n":{"c":null}}';
  for (let end = 0; end <= json.length; end += 1) {
    const { pretty, rest } = prettyJsonStart(json.slice(0, end));
    expect((pretty + rest).replace(/\s/g, '')).toBe(json.slice(0, end));
  }
  expect(prettyJsonStart('{"a":[1,"cu')).toEqual({ pretty: '{\n  "a": [\n    1,', rest: '"cu' });
});
