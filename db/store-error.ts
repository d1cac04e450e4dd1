/** A store that cannot be opened. The message is one line for a person, and holds no password. */
export class StoreError extends Error {
  override name = 'StoreError';
}
