import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from '@/scripts/project.js';
import { startNixieProcess, WITH_ADMIN } from '@/test/support/process';

export type Role = 'web' | 'worker';
type Running = Awaited<ReturnType<typeof startNixieProcess>>;

/** A place in the fleet. Its process is replaced whenever it dies. */
export interface Member {
  name: string;
  role: Role;
  running: Running;
  isFrozen: boolean;
}

export interface Fleet {
  members(role: Role): Member[];
  /** SIGKILL, sent before this returns. Resolves once a new process is ready in its place. */
  kill(member: Member): Promise<void>;
  /** SIGSTOP. Gives the way to thaw it. */
  freeze(member: Member): () => void;
  stopWorkers(): Promise<void>;
  /** The last words of each process that ended without being told to. */
  deaths: string[];
  /** All that each process has printed, by its name and id. */
  logs(): [string, string][];
  close(): Promise<void>;
}

interface FleetOptions {
  command: string;
  dataDir: string;
  /** Members take these in turn. */
  databaseUrls: string[];
  roles: Role[];
}

const START_TRIES = 5;

export async function startFleet(options: FleetOptions): Promise<Fleet> {
  const { command, dataDir, databaseUrls, roles } = options;
  const settings = {
    ...WITH_ADMIN,
    NIXIE_SECRET: randomBytes(32).toString('hex'),
    NIXIE_DATA_DIR: dataDir,
    NIXIE_ALLOW_HOSTS: '127.0.0.1',
    NIXIE_LOG_LEVEL: 'warn',
    NODE_OPTIONS: `--import=${pathToFileURL(join(ROOT, 'chaos/name-sender.js'))}`,
  };
  const started = new Map<Running, string>();
  const dismissed = new Set<Running>();
  const deaths: string[] = [];

  /** A process that loses its database while it starts exits, and a supervisor would try again. */
  async function start(member: Member, triesLeft = START_TRIES): Promise<void> {
    const DATABASE_URL = databaseUrls[members.indexOf(member) % databaseUrls.length];
    const args = ['serve', '--role', member.role];
    try {
      member.running = await startNixieProcess({
        command,
        args,
        env: { ...settings, DATABASE_URL },
      });
    } catch (error) {
      if (triesLeft === 0) throw error;
      return start(member, triesLeft - 1);
    }
    const { running } = member;
    started.set(running, `${member.name}-${running.child.pid}`);
    void running.exited.then(({ code, output }) => {
      if (dismissed.has(running)) return;
      const how = code ?? running.child.signalCode;
      deaths.push(`${member.name} exited with ${how}: ${output.slice(-1000)}`);
      return start(member).catch((error: Error) => void deaths.push(error.message));
    });
  }

  async function dismiss(running: Running, signal: NodeJS.Signals): Promise<void> {
    dismissed.add(running);
    await running.signal(signal);
  }

  const members = roles.map(
    (role, n) => ({ name: `${role}${n}`, role, isFrozen: false }) as Member,
  );
  const withRole = (role: Role): Member[] => members.filter((member) => member.role === role);
  await Promise.all(members.map((member) => start(member)));

  return {
    members: withRole,
    deaths,
    async kill(member) {
      await dismiss(member.running, 'SIGKILL');
      await start(member);
    },
    freeze(member) {
      const { child } = member.running;
      member.isFrozen = true;
      child.kill('SIGSTOP');
      return () => {
        child.kill('SIGCONT');
        member.isFrozen = false;
      };
    },
    async stopWorkers() {
      await Promise.all(withRole('worker').map(({ running }) => dismiss(running, 'SIGTERM')));
    },
    logs: () => [...started].map(([running, name]) => [name, running.output()]),
    async close() {
      await Promise.all([...started.keys()].map((running) => dismiss(running, 'SIGKILL')));
    },
  };
}
