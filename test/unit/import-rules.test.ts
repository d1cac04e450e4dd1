import { ESLint } from 'eslint';
import { expect, test } from 'vitest';

const eslint = new ESLint();

async function brokenRules(filePath, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  return messages.map((message) => message.ruleId);
}

test.each([
  ['domain/sample.ts', "import '@/db/schema';"],
  ['domain/sample.ts', "import 'node:fs';"],
  ['db/sample.ts', "import '../server/services/context';"],
  ['server/connectors/http/sample.ts', "import '@/db/schema';"],
  ['server/services/batches/sample.ts', "export * from '../../api/app';"],
  ['server/api/sample.ts', "await import('@/server/worker/start');"],
  ['server/worker/sample.ts', "import '@/cli/serve';"],
  ['components/ui/sample.tsx', "import '@/app/layout';"],
  ['components/ui/sample.tsx', "import '@/server/services/context';"],
  ['app/sample.tsx', "import '@/db/store';"],
  ['app/sample.tsx', "import 'pino';"],
  ['cli/sample.ts', "import '@/test/support/database';"],
])('%s may not hold %s', async (file, code) => {
  expect(await brokenRules(file, code)).toEqual(['nixie/layers']);
});

test.each([
  ['db/schema/sample.ts', "import '../../domain/access';"],
  ['server/services/batches/sample.ts', "import '@/db/schema';"],
  ['cli/sample.ts', "import '@/server/worker/start';"],
  ['app/sample.tsx', "import '@/components/ui/button';"],
])('%s may hold %s', async (file, code) => {
  expect(await brokenRules(file, code)).toEqual([]);
});

test('source needs return types and may not use any', async () => {
  expect(await brokenRules('domain/sample.ts', 'export function f(a: any) { return a; }')).toEqual([
    '@typescript-eslint/explicit-function-return-type',
    '@typescript-eslint/no-explicit-any',
  ]);
});
