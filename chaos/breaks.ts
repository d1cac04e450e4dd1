import type { Break } from './sabotage';

/** Each takes one guarantee out of a copy of the server, and names the check that must notice. */
export const BREAKS = {
  durability: {
    check: 'delivered',
    patches: [
      {
        file: 'server/services/ingest/webhooks/receive.ts',
        from: 'const items = await storeArrival(ctx, arrival);',
        to: `storeArrival(ctx, arrival).catch(() => {});
          const items = arrival.events.map(({ source, id }) => ({ source, id, status: 'created' }));`,
      },
    ],
  },
  fencing: {
    check: 'fencing',
    patches: [
      {
        file: 'server/services/sending/deliveries/settle.ts',
        from: 'return delivery?.claimToken === token ?',
        to: 'return delivery ?',
      },
    ],
  },
  cap: {
    check: 'cap',
    patches: [
      {
        file: 'domain/batches/pace.ts',
        from: 'if (limiter.rate === null) return Infinity;',
        to: 'return Infinity;',
      },
    ],
  },
  idempotence: {
    check: 'unknown',
    patches: [
      {
        file: 'server/services/sending/deliveries/judge.ts',
        from: 'idempotent: destination.idempotent,',
        to: 'idempotent: true,',
      },
    ],
  },
  freeze: {
    check: 'frozen',
    drill: 'correction',
    patches: [
      {
        file: 'server/services/batches/jobs/prepare.ts',
        from: 'Number(run.cursor ?? firstId - 1)',
        to: 'Number(run.cursor ?? firstId - 2) + 1',
      },
    ],
  },
  revision: {
    check: 'corrected',
    drill: 'correction',
    patches: [
      {
        file: 'server/services/batches/jobs/feed.ts',
        from: 'i.batch_id, i.revision,',
        to: 'i.batch_id, 0,',
      },
    ],
  },
  release: {
    check: 'holder',
    drill: 'triage',
    patches: [
      {
        file: 'server/services/lifecycle/holders/end.ts',
        from: 'input.status, waiting)',
        to: 'input.status, waiting.slice(1))',
      },
    ],
  },
  close: {
    check: 'finished',
    drill: 'triage',
    patches: [
      {
        file: 'server/services/batches/jobs/start.ts',
        from: 'applied.map(',
        to: 'applied.slice(1).map(',
      },
    ],
  },
  sweep: {
    check: 'swept',
    drill: 'sweeps',
    patches: [
      {
        file: 'server/services/lifecycle/settings/sweep.ts',
        from: '(keys.at(-1) ?? null)',
        to: 'keys.at(-1) + 1',
      },
    ],
  },
  record: {
    check: 'decisions',
    drill: 'approval',
    patches: [
      {
        file: 'server/services/lifecycle/holders/job.ts',
        from: 'await record?.();',
        to: 'await record?.(); await record?.();',
      },
    ],
  },
  approval: {
    check: 'approval',
    drill: 'approval',
    patches: [
      {
        file: 'server/services/batches/jobs/hold.ts',
        from: 'approvalsRequired === 0 ?',
        to: 'true ?',
      },
    ],
  },
  confirmation: {
    check: 'confirmed',
    drill: 'confirmations',
    patches: [
      {
        file: 'server/services/sending/confirmations/apply-finding.ts',
        from: 'await isRepeat(locked, target, note)',
        to: 'false',
      },
    ],
  },
  'retry-after': {
    check: 'wait',
    drill: 'retry-after',
    patches: [
      {
        file: 'server/services/sending/deliveries/retry-after.ts',
        from: 'if (askedMs <= 0) return;',
        to: 'if (askedMs >= 0) return;',
      },
    ],
  },
  bounds: {
    check: 'bounds',
    drill: 'rule',
    patches: [
      {
        file: 'server/services/lifecycle/rules/standing.ts',
        from: 'rule.maxPerDay - takenToday',
        to: 'rule.maxPerDay',
      },
    ],
  },
  acknowledgement: {
    check: 'broker',
    drill: 'broker',
    patches: [
      {
        file: 'server/services/ingest/collectors/session.ts',
        from: 'inHand = held;',
        to: 'inHand = held; await reader.acknowledge(held.page.messages);',
      },
      {
        file: 'server/services/ingest/collectors/session.ts',
        from: 'if (page.messages.length > 0) {',
        to: 'if (false) {',
      },
    ],
  },
  receipts: {
    check: 'broker',
    drill: 'broker',
    patches: [
      {
        file: 'server/services/ingest/collectors/receipts.ts',
        from: '!one.message.redelivered || index === -1',
        to: 'true',
      },
    ],
  },
} satisfies Record<string, Break>;
export type BreakName = keyof typeof BREAKS;
