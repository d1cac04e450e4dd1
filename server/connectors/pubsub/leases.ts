import { z } from 'zod';
import type { Client } from './client';

/** A request may have 512 kB, and an id has about 200 bytes. */
const IDS_PER_REQUEST = 1000;
/** No subscription's own deadline is under 10 seconds. */
const EXTEND_EVERY_MS = 4000;
const EXTEND_TO_SECONDS = 15;
const RELEASE_TIMEOUT_MS = 2000;

/** The messages that are in hand, by their ack ids. Pub/Sub gives them to nobody else meanwhile. */
export interface Leases {
  hold(ackIds: string[]): void;
  acknowledge(ackIds: string[]): Promise<void>;
  /** Puts these back at once. Any that this misses come back when their deadline passes. */
  release(ackIds?: string[]): Promise<void>;
  readonly size: number;
}

export function createLeases(client: Client, name: string): Leases {
  const held = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  async function tell(
    suffix: string,
    ids: string[],
    rest: object,
    timeoutMs?: number,
  ): Promise<void> {
    for (let start = 0; start < ids.length; start += IDS_PER_REQUEST) {
      const body = { ackIds: ids.slice(start, start + IDS_PER_REQUEST), ...rest };
      await client.call({ name, suffix, body, timeoutMs }, z.object({}));
    }
  }

  /** A page stays in hand for as long as Nixie's database is away. If this fails, it only comes twice. */
  function extend(): void {
    tell(':modifyAckDeadline', [...held], { ackDeadlineSeconds: EXTEND_TO_SECONDS }).catch(
      () => undefined,
    );
  }

  function drop(ackIds: string[]): void {
    for (const id of ackIds) held.delete(id);
    if (held.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  }

  return {
    hold(ackIds) {
      for (const id of ackIds) held.add(id);
      if (held.size > 0) timer ??= setInterval(extend, EXTEND_EVERY_MS).unref();
    },
    async acknowledge(ackIds) {
      await tell(':acknowledge', ackIds, {});
      drop(ackIds);
    },
    async release(ackIds = [...held]) {
      drop(ackIds);
      await tell(':modifyAckDeadline', ackIds, { ackDeadlineSeconds: 0 }, RELEASE_TIMEOUT_MS).catch(
        () => undefined,
      );
    },
    get size() {
      return held.size;
    },
  };
}
