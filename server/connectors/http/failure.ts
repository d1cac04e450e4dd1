import { describeWrongName } from '@/domain/brokers/tls';
import type { Category } from '@/domain/causes/category';
import { AddressRefusedError } from './lookup';
import { ProxyError } from './tunnel';

const CONFIGURATION_CODE =
  /^ENOTFOUND$|CERT|^ERR_(TLS|SSL)_|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^HOSTNAME_MISMATCH$|^EPROTO$/;
const UNBUILDABLE_CODE = /^UND_ERR_(INVALID_ARG|NOT_SUPPORTED|REQ_CONTENT_LENGTH_MISMATCH)$/;

function classify(error: Error, code: string, left: boolean): Category {
  if (error instanceof ProxyError) return error.category;
  if (left) return 'outcome_unknown';
  if (error instanceof AddressRefusedError || CONFIGURATION_CODE.test(code)) return 'configuration';
  return UNBUILDABLE_CODE.test(code) ? 'invalid_contract' : 'downstream_unavailable';
}

/** Sorts a send that got no reply. Once the request has left, nothing says that it did not arrive. */
export function describeFailure(
  thrown: Error,
  left: boolean,
): { category: Category; message: string } {
  // A name with several addresses fails with one error for each, and no message of its own.
  const error: NodeJS.ErrnoException = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
  const code = String(error.code ?? '');
  const words = describeWrongName(error) ?? error.message;
  const message = words.includes(code) ? words : `${words} (${code})`;
  return { category: classify(error, code, left), message };
}
