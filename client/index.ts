import { encodeReport, sendReports } from './reports.js';
import { createSend } from './send.js';
import type { CallOptions, Client, ClientOptions, Report, ReportResult } from './types.js';

export { NixieError } from './error.js';
export type * from './types.js';

/** Each request is tried again through passing faults, with one `Idempotency-Key` for all its tries. */
export function createClient(options: ClientOptions): Client {
  const send = createSend(options);

  function report(report: Report, call?: CallOptions): Promise<ReportResult>;
  function report(reports: readonly Report[], call?: CallOptions): Promise<ReportResult[]>;
  async function report(
    given: Report | readonly Report[],
    call: CallOptions = {},
  ): Promise<ReportResult | ReportResult[]> {
    if (Array.isArray(given)) return sendReports(send, given, call);
    const json = encodeReport(given as Report);
    const { items } = await send<{ items: [ReportResult] }>('/dead-letters', json, call);
    return items[0];
  }

  return {
    report,
    confirm: (confirmation, call = {}) =>
      send('/confirmations', JSON.stringify(confirmation), call),
  };
}
