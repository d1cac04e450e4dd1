import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';

export interface Mail {
  to: string[];
  user?: string;
  /** As it was on the wire, with folded headers and soft line breaks joined. */
  text: string;
}

/** A real SMTP server on loopback that keeps what it is sent. It offers no TLS unless `options` say so. */
export async function startMailServer(options = {}) {
  const mails: Mail[] = [];
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    disabledCommands: ['STARTTLS'],
    closeTimeout: 1,
    logger: false,
    async onData(stream, { envelope, user }, done) {
      const wire = await text(stream);
      const to = envelope.rcptTo.map(({ address }) => address);
      mails.push({ to, user, text: wire.replace(/=\r\n|\r\n(?= )/g, '') });
      done();
    },
    ...options,
  });
  // A client that gives up resets the connection, which is no fault of the server.
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    mails,
    /** The fields of an email channel that sends here. */
    settings: {
      kind: 'email',
      host: '127.0.0.1',
      port: server.server.address().port as number,
      security: 'none',
      from: 'nixie@example.com',
      to: ['on-call@example.com'],
    },
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}
