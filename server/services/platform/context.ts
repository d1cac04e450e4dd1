import type { Logger } from 'pino';
import type { Database, Engine } from '@/db/database';
import type { SsoSettings } from '@/domain/access/sso';
import type { Connector, HttpResult } from '@/server/connectors/connector';

export interface EvidenceSettings {
  /** `NIXIE_AUDIT_KEY`. */
  key?: string;
  /** `NIXIE_AUDIT_TRUSTED_KEYS`. */
  trustedKeys: string[];
  /** Where this node keeps the latest checkpoint that it has seen. */
  checkpointFile?: string;
}

/** What a running server hands to every service. */
export interface Context {
  db: Database;
  engine: Engine;
  log: Logger;
  /** `NIXIE_SECRET`. Keys are derived from it, one for each purpose. */
  secret: string;
  /** `NIXIE_PREVIOUS_SECRET`, which is retired once the store has been rotated away from it. */
  previous?: { secret: string; retired: boolean };
  /** The public address, with no trailing slash. */
  url: string;
  /** `NIXIE_ALLOW_HOSTS`; null when any host is allowed. */
  allowHosts: string[] | null;
  /** Left out, the audit trail is signed with a key that comes from `secret`. */
  evidence?: EvidenceSettings;
  demo: boolean;
  /** The provider for single sign-on, if there is one. */
  sso?: SsoSettings;
  passwordsOff?: boolean;
  http: Connector<HttpResult>;
  /** Uniform in [0, 1). */
  random: () => number;
  /** Emits `work` after a commit that gives this process's worker something to send, and `job` for a batch's steps. */
  signals: EventTarget;
}

/** Something that each running server has one of, made when it is first needed. */
export function perContext<Value>(create: (ctx: Context) => Value): (ctx: Context) => Value {
  const values = new WeakMap<Context, Value>();
  return (ctx) => {
    const value = values.get(ctx) ?? create(ctx);
    values.set(ctx, value);
    return value;
  };
}

export function signalWork(ctx: Context): void {
  ctx.signals.dispatchEvent(new Event('work'));
}
