import { BROKER_KINDS, replayOf, type DestinationKind } from '../brokers/registry';
import type { Sensitivity } from '../destinations/delivery-policy';
import { strictest, type EventMask, type MaskPolicy } from '../masking/policy';

/** What a move's rules need to know of a destination. */
export interface MoveEnd {
  slug: string;
  kind: DestinationKind;
  url: string | null;
  archivedAt: Date | string | null;
  approvalsRequired: number;
  legalHold: object | null;
}

/** The broker's name, where a replay retries a job in place. */
function findRetrier(kind: DestinationKind): string | null {
  return kind !== 'http' && replayOf(kind)?.retriesJob ? BROKER_KINDS[kind].label : null;
}

/** Why a destination can take nothing from elsewhere, if it cannot. */
export function whyNoTarget({ slug, kind, url, archivedAt }: MoveEnd): string | null {
  if (archivedAt !== null) return `${slug} is archived`;
  if (url === null) return `${slug} has no address yet`;
  // A replay retries the job that has the item's id, which here would be some other job.
  const broker = findRetrier(kind);
  return broker && `${slug} is a ${broker} queue, which retries only its own jobs`;
}

/** Why items of this sensitivity cannot go from one destination to the other, if they cannot. */
export function whyNoMove(from: MoveEnd, to: MoveEnd, sensitivity: Sensitivity): string | null {
  if (from.slug === to.slug) return `These items are at ${to.slug} already`;
  const broker = findRetrier(from.kind);
  if (broker) return `A ${broker} job can only be retried in its own queue`;
  if (from.legalHold) return `${from.slug} is under a legal hold, which its items cannot leave`;
  const lowers = sensitivity === 'financial' && to.approvalsRequired < from.approvalsRequired;
  const fewer = `A financial batch needs ${from.approvalsRequired} approvals at ${from.slug}, and only ${to.approvalsRequired} at ${to.slug}`;
  return whyNoTarget(to) ?? (lowers ? fewer : null);
}

function hidesAsMuch(policy: MaskPolicy, other: MaskPolicy): boolean {
  const showsMore = policy.visiblePaths.some((path) => !other.visiblePaths.includes(path));
  if (other.hideAll && (!policy.hideAll || showsMore)) return false;
  return other.maskPaths.every((path) => policy.maskPaths.includes(path));
}

interface Place {
  policy: MaskPolicy;
  owner: string;
}

/**
 * The mask that a moved item takes with it, so that what was hidden stays hidden. A team that could
 * not reveal those values before cannot do so afterwards.
 */
export function carryMask(carried: EventMask | null, from: Place, to: Place): EventMask | null {
  const changesTeam = from.owner !== to.owner;
  if (hidesAsMuch(changesTeam ? strictest([]) : to.policy, from.policy)) return carried;
  return {
    ...strictest(carried ? [carried, from.policy] : [from.policy]),
    teams: [...new Set([...(carried?.teams ?? []), ...(changesTeam ? [from.owner] : [])])],
  };
}
