import { signInClient } from '@/test/support/client';
import { defineClock } from '@/test/support/clock';
import { signInAdmin } from '@/test/support/process';
import { startReceiver, type Receiver } from '@/test/support/receiver';
import { startFleet, type Fleet, type Role } from '../fleet';
import { buildOnStore, type Query, type Store } from '../store';
import type { Comparison } from './compare';
import { installTraps, urlFor, type TrapName } from './traps';

export interface Kill {
  trap: TrapName;
  /** Null when the work ended without springing the trap. */
  victim: string | null;
}

/** The database's clock, which the drills move on instead of waiting for a lease or a deadline. */
export interface Clock {
  aheadMs: number;
  skip(ms: number): Promise<void>;
}

/** What the drills run on, and what they have written down. */
export interface Stage {
  query: Query;
  stops: Store['stops'];
  fleet: Fleet;
  receiver: Receiver;
  clock: Clock;
  tokens: { admin: string; owner: string };
  kills: Kill[];
  comparisons: Comparison[];
  close(): Promise<void>;
}

const ROLES: Role[] = ['web', 'worker', 'worker'];
const OWNER = { email: 'owner@example.com', password: 'sample owner password' };

function createClock(query: Query): Clock {
  const write = (): Promise<unknown> => query(defineClock(clock.aheadMs));
  // A drill and a kill may both move it, and PostgreSQL refuses two replacements of a function at once.
  let written: Promise<unknown> = Promise.resolve();
  const clock: Clock = {
    aheadMs: 0,
    async skip(ms: number): Promise<void> {
      clock.aheadMs += ms;
      await (written = written.then(write));
    },
  };
  return clock;
}

export function startStage(command: string): Promise<Stage> {
  return buildOnStore(async ({ dataDir, url, query, stops }) => {
    await installTraps(query, url);
    const receiver = await startReceiver();
    stops.push(receiver.close);
    const databaseUrls = ROLES.map((role, n) => urlFor(url, `${role}${n}`));
    const fleet = await startFleet({ command, dataDir, databaseUrls, roles: ROLES });
    stops.push(fleet.close);

    const webUrl = fleet.members('web')[0].running.url;
    const admin = await signInAdmin(webUrl);
    await admin.post('/users', { ...OWNER, name: 'Sample Owner', roles: [{ role: 'owner' }] });
    const owner = await signInClient(webUrl, OWNER.email, OWNER.password);
    const tokens = { admin: admin.token, owner: owner.token };
    const clock = createClock(query);
    return { query, stops, fleet, receiver, clock, tokens, kills: [], comparisons: [] };
  });
}
