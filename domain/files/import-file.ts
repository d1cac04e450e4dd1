import { plural } from '../common/format';
import { toStorable } from '../common/input';
import { MAX_REPORTS_PER_CALL } from '../common/limits';
import type { ProblemBody } from '../common/replies';
import { FileError } from './fields';
import { addCounts, countStatuses, MAX_FILE_NAME_LENGTH } from './import';
import type { Import, ImportCounts, ImportedReports } from './replies';
import type { BadRow, GoodRow, Row, RowNote } from './row';

/** Under the 1 MB that nginx lets through by default. A larger row goes alone. */
const BYTES_PER_CALL = 1_000_000;
/** More than this means that the wrong column was taken, and each would become a placeholder. */
const MAX_DESTINATIONS = 200;
const BAD_ROWS_KEPT = 1000;
const UNUSED_KEYS_KEPT = 30;

export interface ImportTally extends ImportCounts {
  /** Read so far, good and bad. */
  rows: number;
  /** Where the last of them starts. */
  lastLine: number;
  bad: number;
  /** The first thousand. */
  badRows: BadRow[];
  destinations: (ImportCounts & { destination: string; placeholder: boolean })[];
  /** How many good rows have each note. */
  notes: Record<RowNote, number>;
  /** The first keys of JSON rows that gave no field. */
  unusedKeys: string[];
  /** How many rows the export had that this file comes from. */
  exportedRows: number | null;
  /** Why the rest of the file was not read. */
  stopped: string | null;
}

export interface ImportRun {
  fileName: string;
  dryRun: boolean;
  /** Sends JSON text to a path of the API. A refusal is thrown with its `problem`. */
  post<Reply>(path: string, json: string): Promise<Reply>;
  /** Filled as the import goes, so that it is true even after a failure. */
  tally: ImportTally;
  onProgress?(): void;
  onRow?(row: Row): void;
}

export function createTally(): ImportTally {
  return {
    ...countStatuses([]),
    rows: 0,
    lastLine: 0,
    bad: 0,
    badRows: [],
    destinations: [],
    notes: { zoneless: 0, redirected: 0, closed: 0, crlf: 0 },
    unusedKeys: [],
    exportedRows: null,
    stopped: null,
  };
}

export function noteUnusedKeys({ unusedKeys }: ImportTally, { unused }: GoodRow): void {
  for (const key of unused) {
    if (unusedKeys.length < UNUSED_KEYS_KEPT && !unusedKeys.includes(key)) unusedKeys.push(key);
  }
}

function hasCapitals([slug]: [string, unknown]): number {
  return Number(slug !== slug.toLowerCase());
}

type Waiting = Pick<GoodRow, 'line' | 'json' | 'notes'>;

/** Sends good rows in the order of the file, in calls of one destination each. */
class Sender {
  private importId: string | undefined;
  private readonly waiting = new Map<string, Waiting[]>();
  private waitingRows = 0;
  private waitingBytes = 0;
  /** Why a destination takes nothing from this person. It is asked once. */
  private readonly refusals = new Map<string, string>();

  constructor(private readonly run: ImportRun) {}

  refuse(row: BadRow): void {
    const { tally } = this.run;
    tally.bad += 1;
    if (tally.badRows.length < BAD_ROWS_KEPT) tally.badRows.push(row);
    this.run.onRow?.(row);
  }

  async add({ report, line, json, notes, sizeBytes }: GoodRow): Promise<void> {
    const isFull = this.waitingRows === MAX_REPORTS_PER_CALL;
    if (isFull || this.waitingBytes + sizeBytes > BYTES_PER_CALL) await this.flush();
    const rows = this.waiting.get(report.destination) ?? [];
    rows.push({ line, json, notes });
    this.waiting.set(report.destination, rows);
    this.waitingRows += 1;
    this.waitingBytes += sizeBytes;
  }

  async flush(): Promise<void> {
    // Of a new destination's spellings the first to arrive is its slug, and the others then find it.
    const calls = [...this.waiting].sort((a, b) => hasCapitals(a) - hasCapitals(b));
    this.waiting.clear();
    this.waitingRows = 0;
    this.waitingBytes = 0;
    const { tally } = this.run;
    const known = [...tally.destinations.map((one) => one.destination), ...this.refusals.keys()];
    if (new Set([...known, ...calls.map(([slug]) => slug)]).size > MAX_DESTINATIONS) {
      throw new FileError(
        `The file names more than ${plural(MAX_DESTINATIONS, 'destination')}, which is the limit. Check which column gives the destination.`,
      );
    }
    for (const [destination, rows] of calls) {
      if (!this.refusals.has(destination)) await this.send(destination, rows);
      const message = this.refusals.get(destination);
      if (message) for (const { line } of rows) this.refuse({ line, message });
    }
    this.run.onProgress?.();
  }

  async finish(stoppedEarly: boolean): Promise<void> {
    if (!this.importId) return;
    const ending = JSON.stringify({ badRows: this.run.tally.bad, stoppedEarly });
    await this.run.post(`/imports/${this.importId}/finish`, ending);
  }

  private async path(): Promise<string> {
    if (this.run.dryRun) return '/imports/preview';
    const fileName = toStorable(this.run.fileName, MAX_FILE_NAME_LENGTH);
    this.importId ??= (await this.run.post<Import>('/imports', JSON.stringify({ fileName }))).id;
    return `/imports/${this.importId}/reports`;
  }

  private async send(destination: string, rows: Waiting[]): Promise<void> {
    const path = await this.path();
    let reply: ImportedReports;
    try {
      reply = await this.run.post(path, `[${rows.map(({ json }) => json).join()}]`);
    } catch (error) {
      const { problem } = error as { problem?: ProblemBody };
      if (problem?.code !== 'forbidden') throw error;
      this.refusals.set(destination, `Not allowed for ${destination}. ${problem.detail}`);
      return;
    }
    const { tally } = this.run;
    const { destination: slug, counts, placeholder } = reply;
    Object.assign(tally, addCounts(tally, counts));
    const own = tally.destinations.find(
      // A dry run makes no placeholder for another spelling to find.
      (one) =>
        one.destination === slug ||
        (this.run.dryRun && placeholder && one.destination === slug.toLowerCase()),
    );
    if (own) Object.assign(own, addCounts(own, counts));
    else tally.destinations.push({ destination: slug, placeholder, ...counts });
    for (const note of rows.flatMap(({ notes }) => notes)) tally.notes[note] += 1;
  }
}

async function untilFileError(tally: ImportTally, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    tally.stopped ??= error.message;
  }
}

/** Stores every good row. A fault in the file ends up in the tally; one in the API is thrown. */
export async function importRows(rows: AsyncIterable<Row>, run: ImportRun): Promise<void> {
  const { tally } = run;
  const sender = new Sender(run);
  try {
    await untilFileError(tally, async () => {
      for await (const row of rows) {
        tally.rows += 1;
        tally.lastLine = row.line;
        if ('message' in row) {
          sender.refuse(row);
          continue;
        }
        tally.exportedRows ??= row.exportedRows;
        noteUnusedKeys(tally, row);
        run.onRow?.(row);
        await sender.add(row);
      }
    });
    await untilFileError(tally, () => sender.flush());
  } catch (error) {
    // The first failure is the one to tell. The audit trail has the import's start in any case.
    await sender.finish(true).catch(() => undefined);
    throw error;
  }
  await sender.finish(tally.stopped !== null);
}
