/** A value that a runtime puts into a fixed sentence with no quotes around it. */
export const BARE_VALUE = new RegExp(
  [
    /(?<=No enum constant (?:[a-z]\w{0,60}\.){0,12}(?:[A-Z][\w$]{0,80}\.){1,4})(?![A-Z][\w$]{0,80}\.\S).*/,
    /(?<=Invalid UUID string: ).*/,
    /(?<=Duplicate key ).{1,1000}?(?= \(attempted merging values )/,
    /(?<=\(attempted merging values ).{0,2000}(?=\))/,
    /(?<=Character ).(?= is neither a decimal digit)/,
    /(?<=Cannot convert ).{1,1000}?(?= to a BigInt)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
