import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { createServer as createTlsServer, type TlsOptions } from 'node:tls';
import { splitFrames } from '@/server/connectors/kafka/link';
import { readMetadata, type Topic } from '@/server/connectors/kafka/metadata';
import { WireReader, WireWriter } from '@/server/connectors/kafka/wire';
import { PROXY_PORTS } from '../../lossy-proxy';
import { startLogin, type Account } from './login';

export const API = { produce: 0, fetch: 1, metadata: 3, handshake: 17, versions: 18, sasl: 36 };
const [READ, WRITE, DESCRIBE] = [1 << 3, 1 << 4, 1 << 8];

/** A test may change any of these while the front runs. */
export interface FrontSettings {
  tls?: TlsOptions;
  sasl?: Account & { mechanisms: string[]; sessionMs?: number };
  metadataVersion?: number;
  advertised?: { host: string; port?: number };
  /** Changes what is said of a topic. Undefined hides it. */
  describe?(topic: Topic): Topic | undefined;
  /** Answers a request's body in the mock's place. Null leaves it unanswered. */
  answer?(key: number, request: WireReader): Buffer | null | undefined;
}

function writeTopic(out: WireWriter, version: number, topic: Topic) {
  out.int16(topic.errorCode).string(topic.name);
  if (version >= 10) out.raw(createHash('md5').update(`${topic.name} ${topic.id}`).digest());
  out.int8(Number(topic.isInternal));
  out.array([...topic.leaders.entries()], ([index, leader]) => {
    out.int16(0).int32(index).int32(leader);
    if (version >= 7) out.int32(0);
    out.array([leader], (id) => out.int32(id)).array([leader], (id) => out.int32(id));
    if (version >= 5) out.array([], () => {});
    out.noTags();
  });
  const { read = true, write = true } = topic.rights ?? {};
  if (version >= 8) out.int32(DESCRIBE | (read ? READ : 0) | (write ? WRITE : 0));
  out.noTags();
}

/**
 * Stands before a mock of one broker, with what that lacks: TLS, SASL, and the later versions of
 * Metadata, which have topics' ids and rights. It advertises itself, and passes all else on.
 */
export async function startFront(mockPort: number, settings: FrontSettings = {}) {
  const sockets = new Set<Socket>();
  const counts = { connections: 0, logins: 0, requests: [] as number[] };

  function serve(client: Socket) {
    counts.connections += 1;
    const upstream = connect(mockPort, '127.0.0.1');
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay().unref());
      socket.on('error', () => {});
      socket.on('close', () => [client, upstream].map((one) => sockets.delete(one.destroy())));
    }
    let onReply: (frame: Buffer) => void;
    splitFrames(upstream, (frame) => onReply(frame.subarray(4)));
    function pass(frame: Buffer) {
      upstream.write(new WireWriter().bytes(frame).toBuffer());
      return new Promise<Buffer>((resolve) => (onReply = resolve));
    }
    function askMock(key: number, version: number, write = (out: WireWriter): unknown => out) {
      const out = new WireWriter().int16(key).int16(version).int32(0).string('front');
      write(out);
      return pass(out.toBuffer()).then((reply) => new WireReader(reply));
    }

    async function listVersions(version: number) {
      if (version > 2) return new WireWriter().int16(35).int32(0);
      const reply = await askMock(API.versions, 0);
      const out = new WireWriter().int16(reply.int16());
      const own = [
        [API.metadata, 2, settings.metadataVersion ?? 12],
        [API.handshake, 0, 1],
        [API.sasl, 0, 1],
      ];
      const theirs = reply.array(() => [reply.int16(), reply.int16(), reply.int16()]);
      const all = [...own, ...theirs.filter(([key]) => !own.some(([one]) => one === key))];
      out.array(all, (range) => range.map((value) => out.int16(value)));
      return version > 0 ? out.int32(0) : out;
    }

    async function describe(version: number, bytes: Buffer) {
      const request = new WireReader(bytes, version >= 9);
      request.skipTags();
      const isAll = version >= 9 ? bytes[1] === 0 : bytes.readInt32BE() === -1;
      const names = request.array(() => {
        if (version >= 10) request.raw(16);
        const name = request.string();
        request.skipTags();
        return name;
      });
      // As a broker with auto.create.topics.enable does
      const creates = !isAll && (version < 4 || request.int8() === 1);
      const asking = askMock(API.metadata, 2, (out) =>
        out.array(creates ? names : null, (name) => out.string(name)),
      );
      const found = readMetadata(await asking, 2);
      const all = found.topics.flatMap(
        (topic) => (settings.describe ?? (() => topic))(topic) ?? [],
      );
      const missing = { errorCode: 3, id: null, isInternal: false, leaders: [], rights: null };
      const topics = isAll
        ? all
        : names.map((name) => all.find((topic) => topic.name === name) ?? { ...missing, name });

      const { host = '127.0.0.1', port: advertisedPort } = settings.advertised ?? {};
      const out = new WireWriter(version >= 9).noTags();
      if (version >= 3) out.int32(0);
      out.array(found.brokers, ({ id }) => {
        out.int32(id).string(host);
        out.int32(advertisedPort ?? PROXY_PORTS.get(client.remotePort) ?? port);
        out.string(null).noTags();
      });
      out.string('front').int32(1);
      out.array(topics, (topic) => writeTopic(out, version, topic));
      if (version >= 8 && version <= 10) out.int32(0);
      return out.noTags();
    }

    let login: ReturnType<typeof startLogin>;
    let loggedInUntil = settings.sasl ? 0 : Infinity;

    function shakeHands(mechanism: string) {
      const { mechanisms = [] } = settings.sasl ?? {};
      if (mechanisms.includes(mechanism)) login = startLogin(mechanism, settings.sasl);
      const out = new WireWriter().int16(login ? 0 : settings.sasl ? 33 : 34);
      return out.array(mechanisms, (name) => out.string(name));
    }

    function authenticate(version: number, message: string) {
      const { sessionMs = 0 } = settings.sasl;
      const step = login(message);
      if (step?.isDone) {
        counts.logins += 1;
        loggedInUntil = performance.now() + (sessionMs || Infinity);
      }
      // It quotes what it was sent, as a careless server might.
      const out = new WireWriter().int16(step ? 0 : 58).string(step ? null : `Refused ${message}`);
      out.bytes(Buffer.from(step?.answer ?? ''));
      return version >= 1 ? out.int64(sessionMs) : out;
    }

    async function handle(frame: Buffer) {
      const request = new WireReader(frame);
      const [key, version, id] = [request.int16(), request.int16(), request.int32()];
      request.string();
      counts.requests.push(key);
      let reply: WireWriter;
      if (key === API.versions) reply = await listVersions(version);
      else if (key === API.handshake) reply = shakeHands(request.string());
      else if (key === API.sasl) reply = authenticate(version, request.bytes().toString());
      else if (performance.now() > loggedInUntil) return void client.destroy();
      else if (key === API.metadata) reply = await describe(version, request.raw(request.left));
      else {
        const scripted = settings.answer?.(key, request);
        if (scripted === null) return;
        reply = new WireWriter().raw(scripted ?? (await pass(frame)));
      }
      const body = new WireWriter().int32(id).raw(reply.toBuffer()).toBuffer();
      client.write(new WireWriter().bytes(body).toBuffer());
    }

    let handled: Promise<unknown> = Promise.resolve();
    splitFrames(client, (frame) => {
      handled = handled.then(() => (frame ? handle(frame) : client.destroy()));
    });
  }

  const server = settings.tls ? createTlsServer(settings.tls, serve) : createServer(serve);
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: settings.tls ? `kafkas://localhost:${port}` : `kafka://127.0.0.1:${port}`,
    settings,
    counts,
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
