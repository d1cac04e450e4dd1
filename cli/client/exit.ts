/** Scripts are written against these numbers. */
export const EXIT = {
  /** Anything that no other number names. */
  failed: 1,
  /** The arguments, the query or the file are wrong, and nothing was done. */
  invalid: 2,
  /** Not signed in, or not allowed. */
  refused: 3,
  notFound: 4,
  /** The state of things does not allow it, or the question was answered with no. */
  conflict: 5,
  unreachable: 6,
  /** A batch waits for a person: to approve it, or to resume it. */
  waiting: 7,
  /** It ran, and some items or rows did not go through. */
  incomplete: 8,
  /** `apply --check` found that the server differs from the file. */
  drift: 9,
} as const;
export type ExitReason = keyof typeof EXIT;

export const EXIT_HELP = `
Exit status:
  0  done                        5  not possible in this state, or declined
  1  failed                      6  the server cannot be reached
  2  wrong arguments or input    7  a batch waits for approval, or is paused
  3  not signed in, or refused   8  done, but some items did not go through
  4  not found                   9  the server differs from the file`;

/** Ends a command with a message, and no stack. */
export class CommandError extends Error {
  override name = 'CommandError';

  constructor(
    readonly reason: ExitReason,
    message: string,
  ) {
    super(message);
  }
}
