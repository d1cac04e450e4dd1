import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { createTransport } from 'nodemailer';
import type { AlertMessage } from '@/domain/alert';
import { refuseTarget, type ChannelTarget } from '@/domain/alert-channel';
import { toStorable } from '@/domain/input';
import { maskText } from '@/domain/mask-text';
import { describeFailure } from '../http/failure';
import { createCheckedLookup } from '../http/lookup';
import { ALERT_TIMEOUT_MS, type AlertOutcome } from './outcome';

type MailTarget = Extract<ChannelTarget, { kind: 'email' }>;

const MAX_ERROR_LENGTH = 300;

/** Gives the recipients that the server refused, if it took any. */
async function converse(
  socket: Socket,
  target: MailTarget,
  { id, title, lines, url, createdAt }: AlertMessage,
): Promise<unknown[]> {
  const { host, port, security, username, password, from, to } = target;
  await once(socket, 'connect');
  const transport = createTransport({
    connection: socket,
    host,
    port,
    secure: security === 'tls',
    requireTLS: security === 'starttls',
    ignoreTLS: security === 'none',
    auth: username && password ? { user: username, pass: password } : undefined,
  });
  const { rejected } = await transport.sendMail({
    from: { name: 'Nixie', address: from },
    to: to.map((address) => ({ name: '', address })),
    subject: `[Nixie] ${title}`,
    text: `${[title, lines.join('\n'), url].join('\n\n')}\n`,
    messageId: `<${id}@${from.slice(from.indexOf('@') + 1)}>`,
    date: new Date(createdAt),
    headers: { 'Auto-Submitted': 'auto-generated' },
  });
  return rejected;
}

/** A server may repeat the password that it refuses, also as it was sent. */
function withoutPassword(text: string, { username, password }: MailTarget): string {
  if (password === null) return text;
  const sent = [password, `\0${username}\0${password}`];
  return maskText(text, [password, ...sent.map((form) => Buffer.from(form).toString('base64'))]);
}

function failure(target: MailTarget, why: string, final: boolean): AlertOutcome {
  const error = toStorable(withoutPassword(why, target), MAX_ERROR_LENGTH);
  return { ok: false, error, final, retryAfterMs: null };
}

/** The socket is opened here, since nodemailer's own lookup would not judge the resolved address. */
export async function mailAlert(
  allowHosts: readonly string[] | null,
  target: MailTarget,
  message: AlertMessage,
): Promise<AlertOutcome> {
  const refusal = refuseTarget(target, allowHosts);
  if (refusal) return failure(target, `The address is refused: ${refusal}`, false);

  const socket = connect({ host: target.host, port: target.port, lookup: createCheckedLookup() });
  let timer: NodeJS.Timeout | undefined;
  const broken = new Promise<never>((_, reject) => {
    socket.on('error', reject);
    timer = setTimeout(reject, ALERT_TIMEOUT_MS, new Error(`No reply in ${ALERT_TIMEOUT_MS}ms`));
  });
  try {
    const rejected = await Promise.race([converse(socket, target, message), broken]);
    if (rejected.length === 0) return { ok: true };
    // Final, because the others have it.
    return failure(target, `Refused for ${rejected.join(', ')}; the others have it`, true);
  } catch (thrown) {
    const error = thrown as Error & { code?: string; responseCode?: number };
    const refusesTheMessage = error.code === 'EMESSAGE' && (error.responseCode ?? 0) >= 500;
    return failure(target, describeFailure(error, false).message, refusesTheMessage);
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}
