import { resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { build } from '@/scripts/build.js';
import { fail } from '@/scripts/project.js';
import { measureCommands } from './parts/commands';
import { measureDrain } from './parts/drain';
import { measureEmbedded } from './parts/embedded';
import { measureFiles } from './parts/files';
import { measureIntake } from './parts/intake';
import { measureLargeStore } from './parts/large-store';
import { measurePace } from './parts/pace';
import { measureReplay } from './parts/replay';
import { measureReports } from './parts/reports';
import { measureStalls } from './parts/stalls';
import { printMachine } from './support/machine';
import { startBench, type BenchOptions } from './support/start';

const PARTS = {
  replay: measureReplay,
  intake: measureIntake,
  reports: measureReports,
  drain: measureDrain,
  pace: measurePace,
  large: measureLargeStore,
  commands: measureCommands,
  stalls: measureStalls,
  embedded: measureEmbedded,
  files: measureFiles,
};

function readScale(text: string) {
  if (Number(text) >= 0.01 && Number(text) <= 10) return Number(text);
  throw new InvalidArgumentError('Give a number from 0.01 to 10.');
}

function readRounds(text: string) {
  if (/^[1-9]\d?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 99.');
}

const command = new Command('npm run bench --')
  .description('Measures Nixie beside its peers, and prints Markdown tables.')
  .addArgument(new Argument('[parts...]', 'only these parts').choices(Object.keys(PARTS)))
  .option('--scale <factor>', 'multiply every size by this', readScale, 1)
  .option('--rounds <count>', 'rounds of replay, intake and reports', readRounds, 3)
  .option('--before <folder>', 'also measure the built checkout in this folder', (path) =>
    resolve(path, 'bin', 'nixie.js'),
  )
  .addOption(new Option('--kinds <kinds...>', 'drain only these').choices(COLLECTOR_KINDS))
  .option('--no-peers', 'measure Nixie alone')
  .option('--no-build', 'run what was last built, even if the source has changed')
  .parse();
const options = command.opts<BenchOptions & { build: boolean }>();

if (process.platform !== 'linux') fail('The benchmark needs Linux: it reads /proc.');
// Every server that was started ends with this process's `exit` event, which a signal would skip.
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
if (options.build) await build();

const bench = await startBench(options);
await printMachine(bench);
for (const [name, measure] of Object.entries(PARTS)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  // A part that breaks does not cost the figures of those after it.
  await measure(bench).catch((error) => {
    console.error(`The part "${name}" failed.`, error);
    process.exitCode = 1;
  });
}
console.log(`The run took ${(process.uptime() / 60).toFixed(1)} minutes.`);
process.exit();
