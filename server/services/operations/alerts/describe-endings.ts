import type { Transaction } from '@/db/database';
import { groups, type AlertRow } from '@/db/schema';
import { formatDuration, plural } from '@/domain/common/format';
import type { EndingKind, IncidentKind } from '@/domain/triage/alert';
import { ARRIVING_WITHIN_MS } from '@/domain/triage/arrivals';
import type { AlertContent } from '@/domain/triage/replies';
import { isAnyOf } from '../../platform/bulk';
import { ENDINGS, RECOVERED } from './incident-outcomes';
import { capSubjects, linkGroups, listRows, nameDestinations } from './words';

export type Ended = {
  key: string;
  kind: IncidentKind;
  team: string;
  outcomes: { subject: string; outcome: string }[];
};

async function describeRecovery(
  tx: Transaction,
  { team, outcomes }: Ended,
  began: string,
): Promise<AlertContent> {
  const subjects = outcomes.map(({ subject }) => subject);
  const places = await tx
    .selectDistinct({ destination: groups.destination })
    .from(groups)
    .where(isAnyOf(groups.id, subjects.map(Number)));
  const where =
    subjects.length === 1 ? `group ${subjects.join()}` : plural(subjects.length, 'group');
  return linkGroups(team, {
    title: `Recovered at ${nameDestinations(places)}`,
    lines: [
      `Every dead letter of team ${team} in ${where} is resolved or discarded, and none has arrived for ${formatDuration(ARRIVING_WITHIN_MS)}.`,
      began,
    ],
    subjects,
  });
}

/** `group.recovered` only if some of its items were dealt with, and have not just gone to another team. */
export async function describeEnding(
  tx: Transaction,
  ended: Ended,
  { content: { title, path } }: AlertRow,
): Promise<{ kind: EndingKind; content: AlertContent }> {
  const { kind, outcomes } = ended;
  if (outcomes.some(({ outcome }) => outcome === RECOVERED)) {
    const began = `It began with “${title}”.`;
    return {
      kind: 'group.recovered',
      content: capSubjects(await describeRecovery(tx, ended, began)),
    };
  }
  const { noun } = ENDINGS[kind];
  const rows = listRows(outcomes, ({ subject, outcome }) => `${noun} ${subject} ${outcome}.`);
  return {
    kind: 'incident.closed',
    content: capSubjects({ title: `Closed: ${title}`, path, ...rows }),
  };
}
