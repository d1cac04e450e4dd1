import fc from 'fast-check';

function readSetting(name: string, usual: number) {
  const value = Number(process.env[name] || usual);
  if (!Number.isSafeInteger(value) || value < 1)
    throw new Error(`${name} is a whole number from 1.`);
  return value;
}

const SEED = readSetting('PROPERTY_SEED', 1);
/** Multiplies each property's own number of runs. */
const RUNS_FACTOR = readSetting('PROPERTY_RUNS', 1);

/** Every property is checked through this, so that one seed fixes them all. */
export function holds<Values>(
  property: fc.IRawProperty<Values>,
  runs = 200,
  options: fc.Parameters<Values> = {},
) {
  return fc.assert(property, { seed: SEED, numRuns: runs * RUNS_FACTOR, ...options });
}
