import type { ConfirmChannel, Message, Options } from 'amqplib';
import {
  readCopyKeys,
  ROUTING_KEY_HEADER,
  sortRabbitmqHeaders,
  sortReturnedRabbitmqHeaders,
  USER_HEADER,
} from '@/domain/brokers/rabbitmq';
import { findText } from '@/domain/brokers/rabbitmq/deaths';
import type { Header } from '@/domain/payloads/header';
import { BrokerError, type BrokerConnector, type Connection, type Returning } from '../broker';
import { describeBrokerFailure, withinMs } from '../broker-failure';
import type { Outgoing, SendResult } from '../connector';
import { writeStamp } from '../stamp';
import { writeOptions } from './headers';
import { explain, openLink, PRECONDITION_FAILED, type Link } from './link';
import { createQueueLookup, onOwnChannel, type LookAtQueue } from './queues';
import { createRoomCheck, type WithRoom } from './room';
import { chooseRoute, refuseDelayQueue, type Route } from './route';

/** RabbitMQ allows a connection 2,047 channels by default, and can be set to far fewer. */
const MAX_IDLE_CHANNELS = 32;

/** A channel with one message in flight at most, so that a return or a refusal is known to be its own. */
interface Publisher {
  channel: ConfirmChannel;
  fault: (Error & { code?: unknown }) | null;
  returned: Message | null;
}

interface Session {
  link: Link;
  look: LookAtQueue;
  withRoom: WithRoom;
  idle: Publisher[];
  /** Why the broker is taking no messages, while it is not. */
  blockedBy: string | null;
}

async function openSession(connection: Connection): Promise<Session> {
  const link = await openLink(connection, 'Nixie replaying');
  const session: Session = {
    link,
    look: createQueueLookup(link),
    withRoom: createRoomCheck(connection, link),
    idle: [],
    blockedBy: null,
  };
  link.model.on('blocked', (reason) => (session.blockedBy = reason));
  link.model.on('unblocked', () => (session.blockedBy = null));
  return session;
}

async function openPublisher({ link }: Session): Promise<Publisher> {
  const channel = await link.model.createConfirmChannel();
  const publisher: Publisher = { channel, fault: null, returned: null };
  channel.on('error', (error) => (publisher.fault = error));
  channel.on('return', (message) => (publisher.returned = message));
  return publisher;
}

function buildOptions(kept: Header[]): Options.Publish {
  const options = writeOptions(kept);
  // An event that came over HTTP has its type in a header.
  const given = kept.find(([name]) => name.toLowerCase() === 'content-type')?.[1];
  const isShort = typeof given === 'string' && Buffer.byteLength(given) < 256;
  return { ...(isShort && { contentType: given }), ...options, mandatory: true, persistent: true };
}

/** Why an unconfirmed message is known not to be in its queue. Null when it may be. */
function findRefusal(publisher: Publisher, error: Error): unknown {
  if (publisher.fault?.code === PRECONDITION_FAILED)
    return new BrokerError('invalid_contract', publisher.fault.message);
  const explained = explain(publisher.fault);
  if (explained instanceof BrokerError) return explained;
  if (!/nack/i.test(error.message)) return null;
  return new BrokerError(
    'downstream_unavailable',
    'RabbitMQ refused it: the queue is full or down',
  );
}

interface Publication {
  queue: string;
  kept: Header[];
  body: Uint8Array;
  route: Route;
}

async function addRoute(
  session: Session,
  message: Omit<Publication, 'route'>,
): Promise<Publication> {
  const { queue, kept } = message;
  const copyKeys = readCopyKeys(kept.find(([name]) => name === 'CC')?.[1]) ?? [];
  const routingKey = findText(kept, ROUTING_KEY_HEADER) ?? queue;
  return { ...message, route: await chooseRoute(session, queue, routingKey, copyKeys) };
}

async function prepareReplay(session: Session, outgoing: Outgoing): Promise<Publication> {
  const { queue = '' } = outgoing.destination;
  await refuseDelayQueue(session.look, queue, outgoing.headers);
  const { kept } = sortRabbitmqHeaders(outgoing.headers, queue);
  return addRoute(session, { queue, kept: [...kept, writeStamp(outgoing)], body: outgoing.body });
}

/** RabbitMQ refuses a message that names any user but its publisher. */
function prepareReturn(
  session: Session,
  { queue, headers, body }: Returning,
  username = 'guest',
): Promise<Publication> {
  const { kept } = sortReturnedRabbitmqHeaders(headers);
  const own = kept.filter(([name, value]) => name !== USER_HEADER || value === username);
  return addRoute(session, { queue, kept: own, body });
}

async function publish(
  publisher: Publisher,
  publication: Publication,
  onLeaving: () => void,
): Promise<void> {
  const { queue, kept, body, route } = publication;
  publisher.returned = null;
  const error = await new Promise<Error | null>((resolve) => {
    const options = { ...buildOptions(kept), BCC: route.BCC };
    publisher.channel.publish(
      route.exchange,
      route.routingKey,
      Buffer.from(body),
      options,
      resolve,
    );
    onLeaving();
  }).catch((thrown: Error) => {
    if (thrown.name === 'IllegalOperationError') throw thrown;
    throw new BrokerError('invalid_contract', `The message cannot be built: ${thrown.message}`);
  });

  if (error) {
    const lost = `The connection ended before RabbitMQ confirmed it: ${error.message}`;
    throw findRefusal(publisher, error) ?? new BrokerError('outcome_unknown', lost);
  }
  // An unroutable message is returned, and then confirmed like any other.
  if (publisher.returned)
    throw new BrokerError('configuration', `Unroutable: there is no queue ${queue}`);
}

export function createConnector(connection: Connection): BrokerConnector {
  let current: Promise<Session> | null = null;

  /** Sends that find the same session dead share one new one. */
  async function getSession(): Promise<Session> {
    const opening = (current ??= openSession(connection));
    const session = await opening.catch((error: unknown) => {
      if (current === opening) current = null;
      throw error;
    });
    if (session.link.fault === null) return session;
    if (current === opening) current = null;
    void session.link.close();
    return getSession();
  }

  async function send(
    timeoutMs: number,
    prepare: (session: Session) => Promise<Publication>,
    returning?: Returning,
  ): Promise<SendResult> {
    const startedAt = performance.now();
    const state = { hasLeft: false, isOver: false, isSettled: false };

    async function attempt(): Promise<void> {
      const session = await getSession();
      if (session.blockedBy !== null) {
        throw new BrokerError(
          'downstream_unavailable',
          `RabbitMQ is blocked: ${session.blockedBy}`,
        );
      }
      const publication = await prepare(session);
      const publisher = session.idle.pop() ?? (await openPublisher(session));
      async function leave(): Promise<void> {
        // It has been reported as never sent, so a connection that comes late must not send it.
        if (!state.isOver) await publish(publisher, publication, () => (state.hasLeft = true));
      }
      try {
        await (returning ? session.withRoom(returning, leave) : leave());
      } finally {
        state.isSettled = true;
        if (publisher.fault === null && session.idle.length < MAX_IDLE_CHANNELS)
          session.idle.push(publisher);
        else publisher.channel.close().catch(() => undefined);
      }
    }

    const failure = await withinMs(timeoutMs, attempt()).then(
      () => null,
      (error: unknown) => {
        state.isOver = true;
        const isInDoubt = state.hasLeft && !state.isSettled;
        const late = new BrokerError('outcome_unknown', `No confirmation within ${timeoutMs}ms`);
        return describeBrokerFailure(isInDoubt ? late : error, connection);
      },
    );
    const durationMs = Math.round(performance.now() - startedAt);
    return failure ? { kind: 'failed', ...failure, durationMs } : { kind: 'accepted', durationMs };
  }

  return {
    send: (outgoing) =>
      send(outgoing.destination.timeoutMs, (session) => prepareReplay(session, outgoing)),
    giveBack: (message) =>
      send(
        message.timeoutMs,
        (session) => prepareReturn(session, message, connection.credentials.username),
        message,
      ),
    async check(queue) {
      const { link, look } = await getSession();
      await onOwnChannel(link, (channel) => channel.checkQueue(queue)).catch((error: unknown) => {
        throw explain(error);
      });
      await refuseDelayQueue(look, queue, []);
    },
    async close() {
      const closing = current;
      current = null;
      await closing?.then(({ link }) => link.close()).catch(() => undefined);
    },
  };
}
