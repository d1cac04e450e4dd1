// The schemas of the API's replies are made from the types that its handlers return, so the two
// cannot drift apart. server/api/openapi/document.ts reads what this writes.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { readJson, ROOT } from './project.js';
import { createSchemaMaker } from './type-schema.js';

const ENTRIES = ['server/api/table.ts', 'server/api/openapi/outside.ts'];
/** Replies draw on no other package's types, so those are not loaded. */
const LOADED_IMPORT = /^(\.|@\/|zod(\/|$)|drizzle-orm(\/pg-core)?$)/;

function createProgram() {
  const { compilerOptions } = readJson('tsconfig.json');
  const settings = { ...compilerOptions, lib: ['ES2024'], types: [], incremental: false };
  const { options } = ts.parseJsonConfigFileContent({ compilerOptions: settings }, ts.sys, ROOT);
  const host = ts.createCompilerHost(options);
  const cache = ts.createModuleResolutionCache(ROOT, host.getCanonicalFileName, options);
  host.resolveModuleNameLiterals = (imports, from) =>
    imports.map(({ text }) =>
      LOADED_IMPORT.test(text) ? ts.resolveModuleName(text, from, options, host, cache) : {},
    );
  const entries = ENTRIES.map((file) => join(ROOT, file));
  return ts.createProgram(entries, options, host);
}

export function writeReplySchemas() {
  const program = createProgram();
  const checker = program.getTypeChecker();
  const { toSchema, named } = createSchemaMaker(checker);
  const replies = {};

  function visit(node) {
    if (ts.isInterfaceDeclaration(node) && node.name.text === 'OtherReplies') {
      for (const member of node.members) {
        replies[member.name.text] = toSchema(checker.getTypeAtLocation(member));
      }
    } else if (ts.isCallExpression(node) && node.expression.escapedText === 'route') {
      const [line, reply] = checker.getTypeArguments(checker.getTypeAtLocation(node));
      const isFile = node.arguments[1].properties?.some(({ name }) => name?.text === 'produces');
      for (const { value } of line.isUnion() ? line.types : [line]) {
        if (!isFile) replies[value] = toSchema(checker.getAwaitedType(reply));
      }
    } else {
      ts.forEachChild(node, visit);
    }
  }
  const files = program
    .getSourceFiles()
    .filter(({ fileName }) => fileName.includes('/server/api/'));
  for (const file of files) visit(file);

  mkdirSync(join(ROOT, 'dist'), { recursive: true });
  writeFileSync(join(ROOT, 'dist/reply-schemas.json'), JSON.stringify({ replies, named }));
}
