/** `web` answers requests and sends nothing; `worker` does the background work; `all` is both. */
export const ROLES = ['all', 'web', 'worker'] as const;
export type Role = (typeof ROLES)[number];
