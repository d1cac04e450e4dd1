import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { fail, ROOT } from './project.js';

/** Writes the client's declarations beside its bundle. Its exports name their types, so no file needs another. */
export function writeClientTypes() {
  for (const fileName of readdirSync(join(ROOT, 'client'))) {
    const source = readFileSync(join(ROOT, 'client', fileName), 'utf8');
    const { outputText, diagnostics } = ts.transpileDeclaration(source, { fileName });
    for (const { messageText } of diagnostics) {
      fail(`client/${fileName}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`);
    }
    writeFileSync(join(ROOT, 'dist/client', fileName.replace(/ts$/, 'd.ts')), outputText);
  }
}
