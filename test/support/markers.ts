/**
 * A `secret` may be nowhere once it has been given. A `hidden` value is stored, and shown only on a
 * reveal. A `query` is part of an address, which only admins see.
 */
export type MarkerKind = 'secret' | 'hidden' | 'query';

/** The base64 that a text has wherever it lies in a longer one, less the digits shared with its neighbours. */
function inBase64(text: string) {
  return [0, 1, 2].map((lead) =>
    Buffer.from('.'.repeat(lead) + text)
      .toString('base64')
      .replace(/.=+$/, '')
      .slice(lead && lead + 1),
  );
}

export function createMarkers() {
  const markers: { name: string; kind: MarkerKind; plain: string[]; encoded: string[] }[] = [];

  /** Looks for `core`, so that a leak of only a value's start is found too. */
  function watch(kind: MarkerKind, name: string, core: string) {
    const encoded = inBase64(core);
    const spellings = [core, ...encoded];
    const hex = spellings.map((text) => Buffer.from(text).toString('hex'));
    markers.push({ name, kind, plain: [core.toLowerCase(), ...hex], encoded });
  }

  function plant(kind: MarkerKind, name: string, rest: string) {
    const core = `Zq${name}X`;
    watch(kind, name, core);
    return core + rest;
  }

  return {
    watch,
    secret: (name: string) => plant('secret', name, '7f3k9w2m5t8r4v6b1n0c7f3k9w2m'),
    query: (name: string) => plant('query', name, '4p8d2s6h'),
    /** With characters that every kind of escaping changes, in its first piece. */
    hidden: (name: string) => plant('hidden', name, '4 "é&/<" 81'),
    /** The names of the markers of these kinds that a text holds, in any case, in base64 or in hex. */
    find(text: string, kinds: MarkerKind[] = ['secret', 'hidden', 'query']) {
      const lower = text.toLowerCase();
      return markers
        .filter(({ kind }) => kinds.includes(kind))
        .filter(
          ({ plain, encoded }) =>
            plain.some((spelling) => lower.includes(spelling)) ||
            encoded.some((spelling) => text.includes(spelling)),
        )
        .map(({ name }) => name);
    },
  };
}
export type Markers = ReturnType<typeof createMarkers>;

const toUnicodeEscape = (character: string) =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** The ways in which a receiver's error repeats a value. */
export const SPELLINGS: ((value: string) => string)[] = [
  (value) => value,
  (value) => value.toUpperCase(),
  (value) => JSON.stringify(value),
  (value) => JSON.stringify(JSON.stringify(value).replace(/[^ -~]/g, toUnicodeEscape)),
  (value) => encodeURIComponent(value),
  (value) => new URLSearchParams({ v: value }).toString(),
  (value) => value.replace(/[^\w ]/g, (character) => `&#${character.charCodeAt(0)};`),
  (value) => Buffer.from(`value: ${value}`).toString('base64'),
  (value) => Buffer.from(value).toString('hex'),
];

export function inEverySpelling(values: string[]) {
  return values.flatMap((value) => SPELLINGS.map((spell) => spell(value))).join(' | ');
}
