import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { CATEGORIES } from '@/domain/causes/category';
import { clientOptions } from '@/scripts/bundle.js';

test('the client imports no package, and of the server only the stated limits', async () => {
  const { metafile } = await build({
    ...clientOptions(),
    write: false,
    metafile: true,
  });
  const outside = Object.keys(metafile.inputs).filter((file) => !file.startsWith('client/'));
  expect(outside).toEqual(['domain/common/limits.ts']);
  expect(Object.values(metafile.outputs)).toMatchObject([{ imports: [] }]);
});

test('the client’s own list of categories is the server’s', () => {
  const [, union] = /type Category =([^;]+);/.exec(readFileSync('client/types.ts', 'utf8'));
  expect(union.match(/\w+/g)).toEqual(CATEGORIES);
});
