import type { Context } from '../../platform/context';
import { describeFault, faultCode } from '../../platform/fault';
import { LeaseLost, type Lease } from './lease';

/** Nixie's own database failed, and not the broker. The page is kept, to be stored by the next pass. */
export class StoreFailed extends Error {}

/** For a collector's work on the database, whose own words may quote a row and so are never shown. */
export async function inStore<Value>(
  ctx: Context,
  { collector }: Lease,
  work: () => Promise<Value>,
): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof LeaseLost) throw error;
    const fault = describeFault(error);
    ctx.log.error({ collector: collector.slug, fault }, 'Storing what was collected failed');
    const code = faultCode(error) ?? 'see its log';
    throw new StoreFailed(`Nixie could not store what it read (${code}). Nothing is lost.`);
  }
}
