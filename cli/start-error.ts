/** A reason not to start that the person at the terminal can put right. Shown without a stack. */
export class StartError extends Error {
  override name = 'StartError';
}
