import { fsyncSync } from 'node:fs';
import { PGlite, type Extension } from '@electric-sql/pglite';
import { CAN_FLUSH_FOLDERS } from './flush';
import { EngineDown } from './store-error';

/** One run of PostgreSQL, from its start until it is closed or goes down. */
export interface EmbeddedEngine {
  /** Hands it one message of the wire protocol. After an `EngineDown`, start another. */
  execute(message: Buffer, onReply: (data: Uint8Array) => void): Promise<void>;
  rollBack(): Promise<void>;
  isDown(): boolean;
  close(): Promise<void>;
}

interface Stream {
  /** The descriptor in this process, which only a file on the real disk has. */
  nfd?: number;
  node: { isFolder: boolean };
}

/** What is used here of Emscripten's module, whose types PGlite does not ship. */
interface Runtime {
  FS: { streams: (Stream | null)[]; close(stream: Stream): void };
  NODEFS: {
    stream_ops: { fsync?(stream: Required<Stream>): number };
    tryFSOperation(operation: () => void): void;
  };
  _PostgresMainLoopOnce(): void;
  stackRestore(pointer: number): void;
}

const SETTINGS = [
  // PGlite's `fdatasync`, the default, does nothing.
  'wal_sync_method=fsync',
  // Its `fallocate` reserves nothing, so a full disk would show only at the next checkpoint.
  'file_extend_method=write_zeros',
  // Every request waits while a table is analysed, and the usual sample is four times this size.
  'default_statistics_target=25',
];

const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
  ...SETTINGS.flatMap((setting) => ['-c', setting]),
];

/** The exit status with which PGlite leaves a statement that has failed in the ordinary way. */
const STATEMENT_FAILED = 100;
const LAST_WORDS = /\b(?:PANIC|FATAL): +(.*)/;
/** Emscripten's own number for it. Its file errors have no message. */
const ENOSPC = 51;
const NO_ROOM = /No space left|Quota exceeded/i;

/** PGlite passes PostgreSQL's `fsync` to its file system, which has none. */
function addFsync({ NODEFS }: Runtime): void {
  NODEFS.stream_ops.fsync = ({ nfd, node }) => {
    if (CAN_FLUSH_FOLDERS || !node.isFolder) NODEFS.tryFSOperation(() => fsyncSync(nfd));
    return 0;
  };
}

/**
 * When PostgreSQL gives up, as it does if it cannot write its log, PGlite catches that and runs it
 * again, for ever. Its handler starts with `stackRestore`, so throwing from there is the way out.
 */
function escapeCrashes(runtime: Runtime): void {
  const { _PostgresMainLoopOnce: runOnce, stackRestore } = runtime;
  let crash: unknown;
  runtime._PostgresMainLoopOnce = () => {
    try {
      runOnce();
    } catch (error) {
      if ((error as { status?: number }).status !== STATEMENT_FAILED) crash = error;
      throw error;
    }
  };
  runtime.stackRestore = (pointer) => {
    if (crash) throw crash;
    stackRestore(pointer);
  };
}

/** Starts PostgreSQL in `folder`, which makes a database there or recovers the one that it finds. */
export async function startEngine(folder: string): Promise<EmbeddedEngine> {
  let runtime: Runtime | undefined;
  let lastWords: string | undefined;
  let down: EngineDown | undefined;

  /** Leaves the files as a killed process would, for the next run to recover. */
  function abandon(error: unknown): EngineDown {
    for (const stream of runtime?.FS.streams ?? []) if (stream?.nfd) runtime?.FS.close(stream);
    const { message, errno } = error as NodeJS.ErrnoException;
    const reason = lastWords ?? (errno === ENOSPC ? 'No space left on device' : message);
    down = new EngineDown(folder, reason ?? `error ${errno}`, NO_ROOM.test(reason));
    return down;
  }

  // An extension's hooks run before PostgreSQL does, so its recovery is flushed too.
  const durable: Extension = {
    name: 'durable',
    async setup(_database, options: { preRun: unknown[] }) {
      const prepare = (module: Runtime): void => addFsync((runtime = module));
      return { emscriptenOpts: { ...options, preRun: [...options.preRun, prepare] } };
    },
  };
  const database = await PGlite.create(folder, {
    startParams: START_PARAMS,
    extensions: { durable },
    onStderr(line) {
      lastWords ??= LAST_WORDS.exec(line)?.[1];
      return false;
    },
  }).catch((error: unknown) => {
    throw abandon(error);
  });
  escapeCrashes(database.Module as unknown as Runtime);

  return {
    async execute(message, onRawData) {
      if (down) throw down;
      try {
        await database.runExclusive(() => database.execProtocolRawStream(message, { onRawData }));
      } catch (error) {
        throw abandon(error);
      }
    },
    async rollBack() {
      if (database.isInTransaction()) await database.exec('ROLLBACK');
    },
    isDown: () => down !== undefined,
    close: async () => (down ? undefined : database.close()),
  };
}
