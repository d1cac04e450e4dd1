import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, realpath, rm, symlink } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { StoreError } from './store-error';

export interface FolderLock {
  release(): Promise<void>;
}

/** A socket's whole path must fit in 104 bytes on macOS. */
const MAX_SOCKET_FOLDER_BYTES = 80;
const TRIES = 4;

function inUse(dataDir: string): StoreError {
  return new StoreError(
    `The data folder ${dataDir} is in use by another Nixie process. Stop that one, or use another folder.`,
  );
}

async function listen(path: string): Promise<Server> {
  const server = createServer((socket) => socket.destroy()).listen(path);
  await once(server, 'listening');
  return server;
}

async function stop(server: Server): Promise<void> {
  await once(server.close(), 'close');
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code !== 'ECONNREFUSED' && code !== 'ENOENT' && code !== 'ENOTSOCK';
  } finally {
    socket.destroy();
  }
}

/** Each contender listens before it looks for others, so two can never both find themselves alone. */
async function contend(folder: string): Promise<Server | null> {
  const mine = `${randomBytes(6).toString('hex')}.lock`;
  const server = await listen(join(folder, mine));
  for (const name of await readdir(folder)) {
    if (name === mine || !name.endsWith('.lock')) continue;
    if (await isListening(join(folder, name))) {
      await stop(server);
      return null;
    }
    await rm(join(folder, name), { force: true });
  }
  return server;
}

/** Reaches a deep folder through a link, so that its sockets have paths that are short enough. */
async function shorten(folder: string): Promise<{ path: string; remove(): Promise<void> }> {
  if (Buffer.byteLength(folder) <= MAX_SOCKET_FOLDER_BYTES) {
    return { path: folder, remove: async () => {} };
  }
  const parent = await mkdtemp(join(tmpdir(), 'nixie-'));
  await symlink(folder, join(parent, 'run'));
  return { path: join(parent, 'run'), remove: () => rm(parent, { recursive: true, force: true }) };
}

async function lockWithSocket(dataDir: string): Promise<FolderLock> {
  const run = join(await realpath(dataDir), 'run');
  await mkdir(run, { recursive: true, mode: 0o700 });
  const folder = await shorten(run);

  for (let tries = 0; tries < TRIES; tries++) {
    const server = await contend(folder.path);
    if (server) return { release: () => stop(server).then(folder.remove) };
    // Two that start together may both step back. After a random wait, one of them wins.
    await sleep(Math.random() * 100);
  }
  await folder.remove();
  throw inUse(dataDir);
}

/** Windows has no socket files, and lets only one process listen on a pipe's name. */
async function lockWithPipe(dataDir: string): Promise<FolderLock> {
  const name = createHash('sha256')
    .update(await realpath(dataDir))
    .digest('hex');
  const server = await listen(`\\\\.\\pipe\\nixie-${name}`).catch(() => {
    throw inUse(dataDir);
  });
  return { release: () => stop(server) };
}

/**
 * The lock is a listening socket, because the system closes that however its process ends. A
 * process id in a file means nothing to another container, and a heartbeat makes a restart wait.
 */
export function lockFolder(dataDir: string): Promise<FolderLock> {
  return process.platform === 'win32' ? lockWithPipe(dataDir) : lockWithSocket(dataDir);
}
