export const STATES = ['open', 'held', 'unconfirmed', 'resolved', 'discarded'] as const;
export type State = (typeof STATES)[number];

/** Of items that still need a decision, or wait for its result. */
export const UNFINISHED_STATES = ['open', 'held', 'unconfirmed'] as const;
/** The `q` for those items. */
export const UNFINISHED = `state:${UNFINISHED_STATES.join()}`;

export const RESOLUTIONS = [
  'confirmed',
  'accepted',
  'already_processed',
  'manual',
  'given_back',
] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** Why a search may have missed something. */
export const UNSEARCHED = ['payloads_denied', 'reindexing', 'partly_indexed'] as const;
export type Unsearched = (typeof UNSEARCHED)[number];

export const UNSEARCHED_TEXT: Record<Unsearched, string> = {
  payloads_denied:
    'Bodies and headers were not searched where you lack the operator role. Errors, ids and types were.',
  reindexing:
    'A destination’s masks have changed. It is left out until its index has been rebuilt.',
  partly_indexed:
    'Some items are only partly indexed: they are very large, unreadable or still being indexed. They may hold what you are looking for.',
};

export const ATTEMPT_ORIGINS = ['reported', 'live', 'replay', 'confirmation'] as const;
export type AttemptOrigin = (typeof ATTEMPT_ORIGINS)[number];
