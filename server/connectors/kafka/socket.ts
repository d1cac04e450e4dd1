import { connect, isIP, type Socket } from 'node:net';
import { connect as connectSecurely, createSecureContext, type SecureContext } from 'node:tls';
import { isSecure, nameServer, refuseServer, type Server } from '@/domain/brokers/kafka/address';
import { BrokerError, type Connection } from '../broker';
import { readCa } from '../tls';

/** A key that was pasted into a field of one line has lost its line breaks. */
function restoreLines(pem: string | undefined): string | undefined {
  return pem
    ?.split('-----')
    .map((part, at) => (at % 2 === 1 ? part : `\n${part.replaceAll(/\s+/g, '')}\n`))
    .join('-----')
    .trimStart();
}

function createContext(connection: Connection): SecureContext {
  const ca = readCa(connection);
  const key = restoreLines(connection.credentials.clientKey);
  try {
    return createSecureContext({ ca, key, cert: connection.options.clientCertificate });
  } catch {
    const message =
      'The client certificate and key cannot be used. They must belong together and be in PEM, and the key must have no passphrase.';
    throw new BrokerError('configuration', message);
  }
}

/** Every socket to a broker is opened here, so one that the cluster names obeys the rules for addresses too. */
export function openSocket(connection: Connection, server: Server): Socket {
  const refusal = refuseServer(server, connection.allowHosts);
  if (refusal) {
    const message = `The cluster’s broker at ${nameServer(server)} is refused: ${refusal}`;
    throw new BrokerError('configuration', message);
  }
  const host = server.host.replace(/^\[|\]$/g, '');
  const target = { host, port: server.port, lookup: connection.lookup };
  if (!isSecure(connection)) return connect(target).setNoDelay();
  const servername = isIP(host) ? undefined : host;
  const secureContext = createContext(connection);
  return connectSecurely({ ...target, servername, secureContext }).setNoDelay();
}
