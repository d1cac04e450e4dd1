import { structuredPatch } from 'diff';
import type { CorrectionSample } from '@/domain/batches/correction-replies';
import type { BatchDetail, BatchItem } from '@/domain/batches/replies';
import { formatNumber } from '@/domain/common/format';
import type { Page } from '@/domain/common/input';
import { prettyJson } from '@/domain/payloads/body';
import { writeHeaders } from '@/domain/payloads/header-text';
import { writeStep } from '@/domain/payloads/patch-text';
import { unfoldJson } from '@/domain/payloads/unfold';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import type { Api } from '../client/api';
import { oneLine } from '../client/output';
import { readPreview } from './dead-letter';
import { paragraphs, section } from './text';

const SAMPLES = 3;

function diffLines(before: string, after: string): string[] {
  const { hunks } = structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', { context: 1 });
  return hunks.flatMap(({ lines }) => lines);
}

async function formatRevision(api: Api, { deadLetter, revision }: BatchItem): Promise<string> {
  const { id } = deadLetter;
  const item = await api.get<DeadLetterDetail>(`/dead-letters/${id}`);
  if (item.payload.access === 'denied') return '';
  const title = `Item ${id}, from the original to revision ${revision}`;
  if (item.revisions.some((one) => one.gone && [0, revision].includes(one.revision))) {
    return section(title, ['One of them was pruned or erased, so they cannot be compared.']);
  }
  const [before, after] = [await readPreview(api, id, 0), await readPreview(api, id, revision)];
  const headersOf = (number: number): string =>
    writeHeaders(item.revisions.find((one) => one.revision === number)?.headers ?? []);
  const hidden = item.revisions.flatMap((one) =>
    one.revision <= revision ? (one.hiddenChanges ?? []) : [],
  );
  const body =
    before.text === null || after.text === null || before.cut || after.cut
      ? [
          'The body is binary or too large to compare here. “nixie show --body” gives each revision.',
        ]
      : diffLines(before.text, after.text);
  return section(title, [
    ...body,
    ...diffLines(headersOf(0), headersOf(revision)),
    ...[...new Set(hidden)].map((path) => `! A hidden value changed at ${JSON.stringify(path)}`),
  ]);
}

function formatSample({ deadLetterId, before, after }: CorrectionSample): string {
  return section(
    `Item ${deadLetterId}`,
    diffLines(unfoldJson(prettyJson(before)), unfoldJson(prettyJson(after))),
  );
}

function formatSteps({ id, correction }: BatchDetail): string {
  const steps = (correction?.steps ?? []).map((step) => oneLine(writeStep(step)));
  return section(`Steps of batch ${id}`, steps);
}

/** What the first few corrections change, for whoever is about to apply or send them. */
export async function formatChanges(api: Api, batch: BatchDetail): Promise<string> {
  const path = `/batches/${batch.id}`;
  if (batch.action === 'correct') {
    const { items } = await api.get<Page<CorrectionSample>>(`${path}/samples`);
    return paragraphs(formatSteps(batch), ...items.slice(0, SAMPLES).map(formatSample));
  }
  if (batch.action !== 'replay' || batch.correctedCount === 0) return '';
  // The steps and the bodies are not for a reader of metadata, such as a service token.
  if (batch.changes === null) return '';
  const query = { corrected: 'true', limit: SAMPLES };
  const { items } = await api.get<Page<BatchItem>>(`${path}/items`, query);
  const more = batch.correctedCount - items.length;
  const earlier = batch.correctedBy.map(({ batchId }) =>
    api.get<BatchDetail>(`/batches/${batchId}`),
  );
  return paragraphs(
    ...(await Promise.all(earlier)).map(formatSteps),
    ...(await Promise.all(items.map((item) => formatRevision(api, item)))),
    more > 0 && `The changes to ${formatNumber(more)} more are at ${api.url}${path}`,
  );
}
