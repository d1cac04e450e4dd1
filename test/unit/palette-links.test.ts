import { expect, test } from 'vitest';
import { readOwnLink } from '@/components/shell/palette-choices';

const ORIGIN = 'https://nixie.example.com';

test.each([
  [`${ORIGIN}/groups/12`, '/groups/12'],
  [`See <${ORIGIN}/dead-letters?q=state%3Aopen>.`, '/dead-letters?q=state%3Aopen'],
  [`"${ORIGIN}/batches/3",`, '/batches/3'],
  [`${ORIGIN}/api/v1/dead-letters/7/body?revision=0`, '/dead-letters/7'],
  ['/rules/teapots', '/rules/teapots'],
  ['https://staging.example.com/groups/12', undefined],
  [`${ORIGIN}//other.example.com/groups`, undefined],
  ['//other.example.com/groups/12', undefined],
  ['POST /events failed', undefined],
  ['shop/events', undefined],
])('the palette reads %s as %s', (text, href) => {
  expect(readOwnLink(text, ORIGIN)[0]?.href).toBe(href);
});
