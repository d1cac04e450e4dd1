import { join } from 'node:path';
import type { EvidenceSettings } from '@/server/services/platform/context';
import { sha256 } from '@/server/services/platform/hash';
import type { Settings } from './settings';

export const EMBEDDED_CHECKPOINT = 'audit-checkpoint.json';

/** One data folder may serve several databases in turn, and each has a chain of its own. */
function nameCheckpointFile(databaseUrl: string | undefined): string {
  if (!databaseUrl) return EMBEDDED_CHECKPOINT;
  const place = databaseUrl.replace(/^.*?\/\/(.*@)?|\?.*$/g, '');
  return `audit-checkpoint-${sha256(place).toString('hex').slice(0, 12)}.json`;
}

export function toEvidenceSettings({ audit, dataDir, databaseUrl }: Settings): EvidenceSettings {
  return { ...audit, checkpointFile: join(dataDir, nameCheckpointFile(databaseUrl)) };
}
