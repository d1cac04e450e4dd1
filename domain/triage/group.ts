export const MAX_SNOOZE_DAYS = 90;

export const MAX_PARTS_AT_ONCE = 12;
export const MAX_PARTS = 50;
/** How many of a group's latest items are compared, and the largest body that is read for its fields. */
export const SAMPLE_SIZE = 200;
export const MAX_COMPARED_BODY_BYTES = 128 * 1024;

export const GROUP_SPLITS = ['type', 'owner'] as const;
export type GroupSplit = (typeof GROUP_SPLITS)[number];

export const TREND_BUCKETS = 28;
export const TREND_BUCKET_MS = 6 * 3_600_000;
