/* An aggregate's errors and Java's suppressed exceptions are printed beside the chain of causes, and each has its own. */

interface MemberSyntax {
  /** What comes before a member's type. */
  start: RegExp;
  /** What the line above that must be. */
  after?: RegExp;
  /** Such a line is no longer the member's. */
  end?: RegExp;
  /** Such a line is the member's last. */
  last?: RegExp;
  /** The runtime's reader needs these lines too. */
  isShared?: boolean;
}

const SYNTAXES: MemberSyntax[] = [
  // Java.
  { start: /^\s+Suppressed: /, end: /^(?!\s|\[… )/ },
  // .NET and Node print the first member as a cause, so these are the later ones.
  { start: /^\s*---> \(Inner Exception #[1-9]\d*\) /, last: /<---$/ },
  {
    start: /^ {4,}(?=(?:<ref \*\d+> )?\[?\w*(?:Error|Exception)(?:: | \[\w+\]: |\]|$))/,
    after: /^ {4}.*[})\]\d],$/,
    end: /^(?: {2}\]|\}$)/,
  },
  // Python's groups.
  { start: /^(?=\s*\+(?:-\+)?-+ \d+ -+$)/, isShared: true },
  // Go's joined errors, where they are requests.
  { start: /^(?=.{0,200}\b(?:Post|Put|Patch|Delete) "\w+:\/\/)/, last: /^/, isShared: true },
];

interface Members {
  /** The text's lines, with those of its members left empty. */
  own: string[];
  members: { from: number; lines: string[] }[];
}

export function splitMembers(lines: string[]): Members {
  const members: Members['members'] = [];
  let open: MemberSyntax | undefined;
  const own = lines.map((line, index) => {
    if (lines.length === 1) return line;
    const above = lines[index - 1] ?? '';
    const begun = SYNTAXES.find(
      ({ start, after }) => start.test(line) && after?.test(above) !== false,
    );
    if (begun) members.push({ from: index, lines: [] });
    open = begun ?? (open?.end?.test(line) || open?.last?.test(above) ? undefined : open);
    if (open) members.at(-1)?.lines.push(begun ? line.replace(begun.start, '') : line);
    return open && !open.isShared ? '' : line;
  });
  return { own, members };
}
