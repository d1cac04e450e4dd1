import { nullable, object, z } from 'zod';
import { boolean, count, each, id, instant, string } from '../common/reply-parts';
import { reportStatus } from '../events/replies';

const importCounts = each([...reportStatus.options, 'added', 'mended'], count).meta({
  id: 'ImportCounts',
});
export type ImportCounts = z.infer<typeof importCounts>;
/** `added` gave a stored item a further failure, and `mended` is a better reading of a stored row. */
export type RowStatus = keyof ImportCounts;

export const fileImport = object({
  id,
  fileName: string,
  createdAt: instant,
  finishedAt: nullable(instant),
  destinations: importCounts.extend({ destination: string }).array(),
}).meta({ id: 'Import' });
export type Import = z.infer<typeof fileImport>;

export const importedReports = object({
  destination: string.describe(
    'Its slug, which the reports may have written in another case, or that of the destination it is merged into.',
  ),
  counts: importCounts,
  placeholder: boolean.describe('No admin has set the destination up yet.'),
}).meta({
  id: 'ImportedReports',
  description: 'What became, or would become, of some reports for one destination.',
});
export type ImportedReports = z.infer<typeof importedReports>;
