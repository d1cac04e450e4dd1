import { randomInt } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { fail, ROOT } from '@/scripts/project.js';
import { runChecks } from './checks';
import { gatherEvidence } from './evidence';
import { collate, type History } from './history';
import { describeRun } from './report';
import { startRig, type Rig } from './rig';
import { BREAKS, buildBroken, type BreakName } from './sabotage';
import { FEWEST_EVENTS, runStorm } from './storm';

interface Options {
  seed?: number;
  events: number;
  break?: BreakName;
}

/** The ledgers are held in memory. */
const MOST_EVENTS = 1_000_000;
const SEEDS = 2 ** 32;

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

function keepForStudy({ fleet }: Rig, histories: History[]): void {
  const folder = mkdtempSync(join(tmpdir(), 'nixie-chaos-'));
  for (const [name, text] of fleet.logs()) writeFileSync(join(folder, `${name}.log`), text);
  for (const history of histories) {
    writeFileSync(join(folder, 'events.ndjson'), `${JSON.stringify(history)}\n`, { flag: 'a' });
  }
  console.log(`Each event’s history and each process’s log are in ${folder}`);
}

async function run({ seed = randomInt(SEEDS), events, break: broken }: Options): Promise<void> {
  const startedAt = Date.now();
  const say = (line: string): void =>
    console.log(`${String(Math.round((Date.now() - startedAt) / 1000)).padStart(4)} s  ${line}`);
  const flags = `--seed ${seed} --events ${events}${broken ? ` --break ${broken}` : ''}`;
  console.log(`Seed ${seed}. To run it again: npm run chaos -- ${flags}`);

  const command = broken ? await buildBroken(BREAKS[broken]) : join(ROOT, 'bin/nixie.js');
  const rig = await startRig({ seed, events, command });
  try {
    const findings = collate(await gatherEvidence(rig, await runStorm(rig, events, say)));
    const failures = runChecks(findings);
    const failed = Object.keys(failures);
    console.log(describeRun(findings, failures));
    say(failed.length > 0 ? `Seed ${seed} failed: ${failed.join(', ')}.` : `Seed ${seed} passed.`);
    process.exitCode = failed.length > 0 ? 1 : 0;
    if (broken) {
      const { check } = BREAKS[broken];
      say(`The check “${check}” ${failures[check] ? 'caught' : 'MISSED'} the break.`);
    } else if (failed.length > 0) keepForStudy(rig, findings.histories);
  } catch (error) {
    keepForStudy(rig, []);
    throw error;
  } finally {
    await rig.close();
  }
}

// PostgreSQL and the fleet are ended on 'exit', which a signal alone would skip.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(130));

await new Command('npm run chaos --')
  .description('Sends events through Nixie while injecting faults, then checks its guarantees.')
  .option('--seed <number>', 'decides events and faults (default: random)', wholeNumber(0, SEEDS))
  .option('--events <count>', 'how many to send', wholeNumber(FEWEST_EVENTS, MOST_EVENTS), 100_000)
  .addOption(
    new Option('--break <guarantee>', 'run a broken copy of the server, which must fail').choices(
      Object.keys(BREAKS),
    ),
  )
  .action(run)
  .parseAsync()
  .catch((error: Error) => fail(`The run could not finish. ${error.message}`));
