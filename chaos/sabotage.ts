import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { bundleOptions } from '@/scripts/bundle.js';
import { ROOT } from '@/scripts/project.js';
import type { CheckName } from './checks';

interface Patch {
  file: string;
  from: string;
  to: string;
}

interface Break {
  check: CheckName;
  patches: Patch[];
}

/** Each takes one guarantee out of a copy of the server, and names the check that must notice. */
export const BREAKS = {
  durability: {
    check: 'delivered',
    patches: [
      {
        file: 'server/services/intake/receive.ts',
        from: 'const items = await storeArrival(ctx, arrival);',
        to: `storeArrival(ctx, arrival).catch(() => {});
          const items = arrival.events.map(({ source, id }) => ({ source, id, status: 'created' }));`,
      },
    ],
  },
  fencing: {
    check: 'fencing',
    patches: [
      {
        file: 'server/services/deliveries/settle.ts',
        from: 'return delivery?.claimToken === token ?',
        to: 'return delivery ?',
      },
    ],
  },
  cap: {
    check: 'cap',
    patches: [
      {
        file: 'domain/pace.ts',
        from: 'if (limiter.rate === null) return Infinity;',
        to: 'return Infinity;',
      },
    ],
  },
  idempotence: {
    check: 'unknown',
    patches: [
      {
        file: 'server/services/deliveries/judge.ts',
        from: 'idempotent: destination.idempotent,',
        to: 'idempotent: true,',
      },
    ],
  },
} satisfies Record<string, Break>;
export type BreakName = keyof typeof BREAKS;

function createPatcher(patches: Patch[], unapplied: Set<Patch>): Plugin {
  return {
    name: 'sabotage',
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        let contents = readFileSync(path, 'utf8');
        for (const patch of patches) {
          const parts = join(ROOT, patch.file) === path ? contents.split(patch.from) : [];
          if (parts.length !== 2) continue;
          contents = parts.join(patch.to);
          unapplied.delete(patch);
        }
        return { contents, loader: 'ts' };
      });
    },
  };
}

/** Builds the broken copy outside dist/, where it could be packed, and gives its entry file. */
export async function buildBroken({ check, patches }: Break): Promise<string> {
  const unapplied = new Set(patches);
  await build({
    ...bundleOptions('cli/main.ts'),
    outdir: '.nixie-chaos',
    entryNames: `broken-${check}`,
    splitting: true,
    plugins: [createPatcher(patches, unapplied)],
  });
  for (const { file, from } of unapplied) {
    throw new Error(
      `This break no longer applies: the server’s ${file} must have “${from}” exactly once. Mend chaos/sabotage.ts.`,
    );
  }
  return join(ROOT, '.nixie-chaos', `broken-${check}.js`);
}
