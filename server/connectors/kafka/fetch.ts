import type { Aborted } from './batches';
import type { Cluster } from './cluster';
import { explainCode } from './errors';
import { askLeaders, type Partition } from './leaders';
import type { Link } from './link';
import { NOT_A_REPLICA, READ_COMMITTED } from './offsets';

const FETCH = 1;
/** The first that may carry zstd. */
const VERSION = 10;
const TIMEOUT_MS = 20_000;
/** From all leaders together, and held for each topic that is being drained. Each leader gives its first batch whole, whatever its size. */
const MAX_BYTES = 1024 * 1024;
const NONE = -1;

export interface Position extends Partition {
  offset: number;
}

export interface Fetched extends Position {
  errorCode: number;
  /** From here on, a transaction may still be open. */
  stableOffset: number;
  aborted: Aborted[];
  batches: Buffer;
}

async function askLeader(link: Link, own: Position[], leaderCount: number): Promise<Fetched[]> {
  const name = own[0]?.topic.name ?? '';
  const reply = await link.ask({
    key: FETCH,
    version: link.chooseVersion(FETCH, VERSION),
    timeoutMs: TIMEOUT_MS,
    write(body) {
      // It never waits for records, since a link answers in order and other topics share it.
      const [maxWaitMs, minBytes, noSession] = [0, 0, 0];
      body.int32(NOT_A_REPLICA).int32(maxWaitMs).int32(minBytes);
      body.int32(Math.ceil(MAX_BYTES / leaderCount)).int8(READ_COMMITTED);
      body.int32(noSession).int32(NONE);
      body.array([name], () =>
        body.string(name).array(own, ({ index, offset }) => {
          body.int32(index).int32(NONE).int64(offset).int64(NONE).int32(MAX_BYTES);
        }),
      );
      body.array([], () => {});
    },
  });
  reply.int32();
  const errorCode = reply.int16();
  if (errorCode !== 0) throw explainCode(errorCode, name);
  reply.int32();

  const asked = new Map(own.map((position) => [position.index, position]));
  function readPartition(): Fetched[] {
    const position = asked.get(reply.int32());
    const errorCode = reply.int16();
    const [highWatermark, lastStable] = [reply.int64(), reply.int64(), reply.int64()];
    const aborted = reply.array(() => ({ producerId: reply.int64(), firstOffset: reply.int64() }));
    const batches = reply.bytes() ?? Buffer.alloc(0);
    const stableOffset = lastStable === NONE ? highWatermark : lastStable;
    return position ? [{ ...position, errorCode, stableOffset, aborted, batches }] : [];
  }
  const byTopic = reply.array(() => {
    reply.string();
    return reply.array(readPartition);
  });
  return byTopic.flat(2);
}

/** What follows these positions, which are all in one topic. Those that come first are served first. */
export function fetchFrom(
  cluster: Cluster,
  positions: Position[],
): Promise<{ answers: Fetched[]; faults: Error[] }> {
  return askLeaders(cluster, positions, askLeader);
}
