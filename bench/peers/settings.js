// The fastest of those tried on two cores. Each goes to the `open` of the module with that name.

export const REPLAY_PEERS = {
  'Graphile Worker': {
    module: 'graphile-worker',
    settings: {
      concurrentJobs: 100,
      maxPoolSize: 10,
      localQueue: { size: 1000 },
      completeJobBatchDelay: 0,
      failJobBatchDelay: 0,
    },
  },
  'pg-boss': {
    module: 'pg-boss',
    settings: {
      max: 10,
      batchSize: 250,
      localConcurrency: 4,
      burstWhenBatchFull: true,
      pollingIntervalSeconds: 0.5,
    },
  },
  BullMQ: { module: 'bullmq', settings: { concurrency: 200, enableAutoPipelining: true } },
};

export const INTAKE_SETTINGS = { max: 10 };
