import { X509Certificate } from 'node:crypto';
import { describeWrongName } from '@/domain/brokers/tls';
import { BrokerError, type Connection } from './broker';

const UNTRUSTED = /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|^CERT_SIGNATURE_FAILURE$/;

/** The `ca` for a TLS socket. Node would pass over a damaged one, and then blame the server. */
export function readCa({ options }: Pick<Connection, 'options'>): string | undefined {
  const { caCertificate } = options;
  try {
    if (caCertificate !== undefined) new X509Certificate(caCertificate);
    return caCertificate;
  } catch {
    const message = 'The CA certificate cannot be read. Give its whole PEM text, line by line.';
    throw new BrokerError('configuration', message);
  }
}

/** Puts a failed handshake in words that say what to mend. Any other error is given back as it is. */
export function explainTls<Thrown>(thrown: Thrown): Thrown | BrokerError {
  if (!(thrown instanceof Error)) return thrown;
  const { code = '', message } = thrown as NodeJS.ErrnoException;
  const refuse = (text: string): BrokerError => new BrokerError('configuration', text);
  const wrongName = describeWrongName(thrown);
  if (wrongName) return refuse(`${wrongName}.`);
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') return refuse('This port does not speak TLS.');
  if (!UNTRUSTED.test(code)) return thrown;
  return refuse(
    `The server’s certificate is not signed by a trusted authority (${message}). Give its authority as the CA certificate.`,
  );
}
