import type { Actor } from '@/domain/access/abilities';
import { writeStep } from '@/domain/payloads/patch-text';
import { readRequest } from '@/domain/payloads/request-json';
import type { ConfigurationChange } from '@/domain/setup/replies';
import { showSteps } from '../../batches/rules/view';
import type { Standing } from '../../lifecycle/rules/standing';
import type { Entries } from './sections';

const AWAITS_APPROVAL =
  'left the rule waiting for an owner’s approval, without which it does nothing';

/** The text of each rule in a request, which keeps the digits of its steps. */
export function readRuleTexts({ rules }: Entries, request: Uint8Array): string[] {
  if (!rules?.length) return [];
  const written = readRequest(request).fields(['rules'], 'ignore').rules;
  return written?.items(rules.length).map((rule) => rule.written) ?? [];
}

/** Adds what a rule's audit record lacks: the values in its steps, and that it now waits. */
export function completeRuleChange(
  actor: Actor,
  change: ConfigurationChange,
  before: Standing | undefined,
  after: Standing | undefined,
): void {
  const listSteps = (standing?: Standing): string[] | null =>
    (standing && showSteps(actor, standing))?.map(writeStep) ?? null;
  const patch = change.fields.find(({ name }) => name === 'patch');
  if (patch) Object.assign(patch, { from: listSteps(before), to: listSteps(after) });
  if (after?.status === 'awaiting_approval') change.consequences.push(AWAITS_APPROVAL);
}

/**
 * A change with a rule's reason and query as they were typed. Only a real apply masks them in full,
 * so a plan's hash that depended on their masks would confirm guesses at hidden values.
 */
export function asTyped(change: ConfigurationChange, { rules }: Entries): ConfigurationChange {
  const entry = change.section === 'rules' && rules?.find(({ slug }) => slug === change.slug);
  if (!entry) return change;
  const fields = change.fields.map((field) =>
    field.name === 'reason' || field.name === 'q'
      ? { ...field, to: String(entry[field.name]) }
      : field,
  );
  return { ...change, fields };
}
