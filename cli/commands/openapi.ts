import type { Command } from 'commander';
import { printJson } from '../client/output';

export function addOpenApiCommand(program: Command): void {
  program
    .command('openapi')
    .description('print the API’s description as OpenAPI 3.1, with no server running')
    .option(
      '--url <url>',
      'the server’s address, for the description to name',
      'http://127.0.0.1:3000',
    )
    .action(async ({ url }: { url: string }) => {
      const { describeApi } = await import('@/server/api/openapi/document');
      printJson(describeApi({ url, demo: false }));
    });
}
