const NONE = '–';

export function figure(value: number | undefined, digits = 0) {
  if (!Number.isFinite(value)) return NONE;
  return value.toLocaleString('en', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

export function times(ratio: number) {
  return Number.isFinite(ratio) ? `${figure(ratio, ratio < 10 ? 2 : 0)} ×` : NONE;
}

export function verdict(isMet: boolean) {
  return isMet ? 'met' : '**missed**';
}

/** The cells for ratio, target and verdict. Without the peers there is no ratio to judge. */
export function atLeast(ratio: number, target: number) {
  return [times(ratio), `${target} ×`, Number.isFinite(ratio) ? verdict(ratio >= target) : NONE];
}

export function atMost(ratio: number, target: number) {
  return [times(ratio), `at most ${target} ×`, verdict(ratio <= target)];
}

export function printHeading(title: string) {
  console.log(`## ${title}\n`);
}

/** Laid out as Prettier would. Cells that a row leaves out are empty. */
export function printTable(head: string[], rows: string[][]) {
  const widths = head.map((_, at) =>
    Math.max(3, ...[head, ...rows].map((row) => row[at]?.length ?? 0)),
  );
  const rule = widths.map((width) => '-'.repeat(width));
  for (const row of [head, rule, ...rows]) {
    console.log(`| ${widths.map((width, at) => (row[at] ?? '').padEnd(width)).join(' | ')} |`);
  }
  console.log();
}
