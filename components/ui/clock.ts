import { createContext, use, useSyncExternalStore } from 'react';
import type { Zone } from '@/domain/common/format';

const TICK_MS = 5000;
const ZONE_KEY = 'nixie.zone';

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;
let now = 0;

function notify(): void {
  for (const listener of listeners) listener();
}

/** One timer serves every time on the page, and also picks up a zone chosen in another tab. */
function subscribe(listener: () => void): () => void {
  if (listeners.size === 0) timer = setInterval(notify, TICK_MS);
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  };
}

/** It starts from the server's time where that is close, so that hydrating draws nothing twice. */
function readNow(drawnAt: number): number {
  now ||= drawnAt;
  if (Math.abs(Date.now() - now) >= 1000) now = Date.now();
  return now;
}

function readZone(): Zone {
  return localStorage.getItem(ZONE_KEY) === 'utc' ? 'utc' : 'local';
}

/** When the server drew the page. The browser starts from the same time, so that their pages agree. */
export const DrawnAt = createContext(0);

/** The present, in milliseconds, refreshed every few seconds. */
export function useNow(): number {
  const drawnAt = use(DrawnAt);
  return useSyncExternalStore(
    subscribe,
    () => readNow(drawnAt),
    () => drawnAt,
  );
}

/** The zone in which this browser shows exact times. */
export function useZone(): Zone {
  return useSyncExternalStore(subscribe, readZone, () => 'utc');
}

export function setZone(zone: Zone): void {
  localStorage.setItem(ZONE_KEY, zone);
  notify();
}
