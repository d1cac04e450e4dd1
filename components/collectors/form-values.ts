import { toLines } from '@/components/destinations/form-request';
import { addsRecipient, isSameServer } from '@/domain/brokers/collector-address';
import { warnOfRemoval } from '@/domain/brokers/effect';
import { BROKER_KINDS, type CollectorKind } from '@/domain/brokers/registry';
import type { Collector } from '@/domain/brokers/replies';
import type { Sensitivity } from '@/domain/destinations/delivery-policy';
import { MAPPED_FIELD_NAMES, type Mapping } from '@/domain/frameworks/mapping-fields';

type Request = Record<string, unknown>;

/** The form as it is typed. */
export interface CollectorValues {
  kind: CollectorKind;
  slug: string;
  name: string;
  team: string;
  url: string;
  /** Which of the next four count. */
  reads: 'one' | 'list' | 'pattern';
  queue: string;
  queues: string[];
  pattern: string;
  exceptQueues: string[];
  options: Record<string, string>;
  mapping: Mapping;
  /** One that is empty or absent keeps its stored value, and null removes it. */
  credentials: Record<string, string | null>;
  keepSecrets: boolean;
  /** Empty until it is answered: payloads show as soon as they are collected, so the form asks. */
  sensitivity: Sensitivity | '';
  maskPaths: string;
  visiblePaths: string;
}

/** What each section of the form is given. */
export interface CollectorFormState {
  values: CollectorValues;
  set: (edits: Partial<CollectorValues>) => void;
  /** Null while the collector is being added. */
  stored: Collector | null;
  errorAt: (name: string) => string | undefined;
}

export const NO_QUEUES = {
  reads: 'one',
  queue: '',
  queues: [],
  pattern: '',
  exceptQueues: [],
} satisfies Partial<CollectorValues>;

export const BLANK_COLLECTOR: CollectorValues = {
  kind: 'rabbitmq',
  slug: '',
  name: '',
  team: 'default',
  url: '',
  ...NO_QUEUES,
  options: {},
  mapping: {},
  credentials: {},
  keepSecrets: false,
  sensitivity: '',
  maskPaths: '',
  visiblePaths: '',
};

export function toCollectorValues(stored: Collector): CollectorValues {
  const { kind, slug, name, team, url, queue, options, mapping, sensitivity } = stored;
  const { queues, pattern, exceptQueues } = stored;
  return {
    ...BLANK_COLLECTOR,
    ...{ queues, pattern: pattern ?? '', exceptQueues },
    reads: pattern !== null ? 'pattern' : queues.length > 0 ? 'list' : 'one',
    ...{ kind, slug, name, team, url, queue, options, mapping, sensitivity },
    maskPaths: stored.maskPaths.join('\n'),
    visiblePaths: stored.visiblePaths.join('\n'),
  };
}

/** It names every field, so that one which was emptied is removed. */
export function toMappingChange(mapping: Mapping): Record<string, string | null> {
  return Object.fromEntries(
    MAPPED_FIELD_NAMES.map((name) => [name, mapping[name]?.trim() || null]),
  );
}

function toQueueChoice({ reads, queue, queues, pattern, exceptQueues }: CollectorValues): Request {
  const clean = (names: string[]): string[] => toLines(names.join('\n')).sort();
  return {
    queue: reads === 'one' ? queue.trim() : '',
    queues: reads === 'one' ? [] : clean(queues),
    pattern: (reads === 'pattern' && pattern.trim()) || null,
    exceptQueues: reads === 'pattern' ? clean(exceptQueues) : [],
  };
}

function toSettings(values: CollectorValues): Request {
  const options = Object.keys(BROKER_KINDS[values.kind].options).map((name) => [
    name,
    // One origin cannot stand for many queues.
    ((name !== 'originQueue' || values.reads === 'one') && values.options[name]?.trim()) || null,
  ]);
  return {
    name: values.name.trim() || values.slug.trim() || undefined,
    team: values.team,
    url: values.url.trim(),
    ...toQueueChoice(values),
    options: Object.fromEntries(options),
    mapping: toMappingChange(values.mapping),
    sensitivity: values.sensitivity || undefined,
    maskPaths: toLines(values.maskPaths),
    visiblePaths: toLines(values.visiblePaths),
  };
}

/** The warning, if saving would have it remove messages where it did not. */
export function listRemoval(values: CollectorValues, stored: Collector): string[] {
  const after = {
    ...stored,
    url: values.url.trim(),
    options: values.options,
    ...toQueueChoice(values),
  };
  const warning = warnOfRemoval(stored, after);
  return warning ? [warning] : [];
}

/** Whether saving would send a stored credential to another server than the one it was given for. */
export function movesCredentials(values: CollectorValues, stored: Collector | null): boolean {
  const url = values.url.trim();
  if (!stored || !URL.canParse(url)) return false;
  if (isSameServer(url, stored.url) && !addsRecipient(stored, values.options)) return false;
  const { username, password } = new URL(url);
  const names = Object.keys(BROKER_KINDS[stored.kind].credentials);
  const isGiven = (name: string): boolean =>
    (values.credentials[name] ?? '') !== '' ||
    values.credentials[name] === null ||
    Boolean([username, password][names.indexOf(name)]);
  return !stored.credentialNames.every(isGiven);
}

/** For a stored collector, only what was edited, so that a colleague's change is not undone. */
export function toCollectorRequest(values: CollectorValues, stored: Collector | null): Request {
  const typed = Object.entries(values.credentials).filter(([, value]) => value !== '');
  const secrets = typed.length > 0 ? { credentials: Object.fromEntries(typed) } : {};
  const settings = toSettings(values);
  if (!stored) {
    return { kind: values.kind, slug: values.slug.trim() || undefined, ...settings, ...secrets };
  }
  const before = toSettings(toCollectorValues(stored));
  const edited = Object.entries(settings).filter(
    ([field, value]) => JSON.stringify(value) !== JSON.stringify(before[field]),
  );
  const consent = values.keepSecrets && movesCredentials(values, stored);
  return { ...Object.fromEntries(edited), ...secrets, ...(consent && { keepSecrets: true }) };
}
