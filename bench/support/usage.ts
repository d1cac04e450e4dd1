import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Bench } from './start';

const TICKS_PER_SECOND = 100;
const SAMPLE_EVERY_MS = 250;

/** The same in every process of this machine. */
export function nowMs() {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** Empty once the process has ended. */
function readProc(pid: number, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields after the command's name, which may itself hold spaces. */
function readStat(pid: number) {
  return readProc(pid, 'stat').split(') ').at(-1).split(' ').map(Number);
}

export function parentOf(pid: number) {
  return readStat(pid)[1];
}

export function childrenOf(parent: number) {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && parentOf(pid) === parent);
}

/** User and system time of the processes, and of their children that have ended. */
function cpuSecondsOf(pids: number[]) {
  const ticks = pids.flatMap((pid) => readStat(pid).slice(11, 15));
  return ticks.reduce((sum, each) => sum + each, 0) / TICKS_PER_SECOND;
}

export interface Cpu {
  server: number;
  store: number;
  receiver: number;
  sender: number;
}

/** Gives a function that tells the CPU seconds used since now. The sender is this process. */
export function watchCpu(bench: Bench, serverPid: number, storePid = bench.postgres.pid) {
  const read = () => ({
    server: cpuSecondsOf([serverPid]),
    store: cpuSecondsOf([storePid, ...childrenOf(storePid)]),
    receiver: cpuSecondsOf([bench.receiver.pid]),
    sender: cpuSecondsOf([process.pid]),
  });
  const before = read();
  return () => {
    const used = Object.entries(read()).map(([who, seconds]) => [who, seconds - before[who]]);
    return Object.fromEntries(used) as Cpu;
  };
}

/** `VmRSS` is all that is resident. `RssAnon` leaves out shared memory and mapped files. */
export function megabytesOf(pid: number, field: 'VmRSS' | 'RssAnon' = 'VmRSS') {
  const kibibytes = new RegExp(`${field}:\\s+(\\d+)`).exec(readProc(pid, 'status'))?.[1] ?? 0;
  return (Number(kibibytes) * 1024) / 1e6;
}

/** Does the work, and gives each gauge's highest reading in each quarter of it. */
export async function watchMemory<Result>(
  gauges: Record<string, () => number>,
  work: () => Promise<Result>,
) {
  const samples: number[][] = [];
  const sample = () => samples.push(Object.values(gauges).map((read) => read()));
  const startedAt = nowMs();
  const done = work().then((result) => ({ result, seconds: (nowMs() - startedAt) / 1000 }));
  do sample();
  while (!(await Promise.race([done, delay(SAMPLE_EVERY_MS)])));
  sample();

  const quarters = [0, 1, 2, 3].map((n) =>
    samples.slice(Math.floor((samples.length * n) / 4), Math.ceil((samples.length * (n + 1)) / 4)),
  );
  const memory = Object.keys(gauges).map((name, at) => ({
    name,
    byQuarter: quarters.map((quarter) => Math.max(...quarter.map((readings) => readings[at]))),
  }));
  return { ...(await done), memory };
}
