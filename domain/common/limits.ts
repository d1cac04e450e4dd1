const MIB = 1024 * 1024;

export const MAX_BODY_BYTES = 25 * MIB;
export const MAX_REQUEST_BYTES = 64 * MIB;
export const MAX_REPORTS_PER_CALL = 1000;
export const MAX_EVENTS_PER_BATCH = 1000;
/** What one process holds of webhooks that it has not yet committed, and again of the API's requests. */
export const MAX_INTAKE_BYTES = 256 * MIB;
export const MAX_HEADERS = 10_000;
export const MAX_VIOLATIONS = 50;
export const MAX_PATCH_OPERATIONS = 1000;
/** A body nested deeper than this is stored and replayed as opaque bytes. */
export const MAX_JSON_DEPTH = 200;
/** Source and id share one index entry, which PostgreSQL holds to about 2,700 bytes. */
export const MAX_REFERENCE_BYTES = 1024;
/** Longer error text is cut, never refused. */
export const MAX_MESSAGE_LENGTH = 8192;
export const MAX_SEARCH_LENGTH = MAX_REFERENCE_BYTES;
export const MAX_PAGE_SIZE = 500;
export const MAX_SELECTED_IDS = 100_000;
/** Counts that must scan items stop here, and say that they did. */
export const COUNT_CAP = 10_000;

/** Counts of attempts stop here, at the most that their column holds. */
export const MAX_ATTEMPT_COUNT = 2 ** 31 - 1;
