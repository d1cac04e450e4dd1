import type { Schema } from '@/domain/common/openapi';
import type { Route } from '../../route';
import { BATCHES, CORRECTIONS, DELIVERIES, RULES } from './batches';
import { DESTINATIONS, RETENTION } from './destinations';
import { ACCOUNT, PEOPLE, TOKENS } from './people';
import { ALERTS, CONFIGURATION, DEMO, TEAM, TRACE_LINK } from './settings';
import { COLLECTORS, ENDPOINTS } from './sources';
import { COMMON, type FieldTexts } from './texts';
import { AUDIT, DEAD_LETTERS, EVENTS, FILES, GROUPS, MONITORING, VIEWS } from './triage';

/** These are kept apart from the schemas, which the browser loads and many routes share. */
export const TEXTS_BY_TAG: Record<string, FieldTexts> = {
  'Dead letters': DEAD_LETTERS,
  Files: FILES,
  Groups: GROUPS,
  'Saved views': VIEWS,
  Corrections: CORRECTIONS,
  Batches: BATCHES,
  Rules: RULES,
  Deliveries: DELIVERIES,
  Events: EVENTS,
  Destinations: DESTINATIONS,
  Endpoints: ENDPOINTS,
  Collectors: COLLECTORS,
  Alerts: ALERTS,
  'Trace links': TRACE_LINK,
  Configuration: CONFIGURATION,
  Audit: AUDIT,
  Retention: RETENTION,
  Account: ACCOUNT,
  Tokens: TOKENS,
  People: PEOPLE,
  Teams: TEAM,
  Monitoring: MONITORING,
  Demo: DEMO,
};

/** Every field of a request, at any depth, with its dotted path. */
export function listFields(schema: Schema, prefix = ''): [string, Schema][] {
  const { anyOf = [], oneOf = [], items, properties = {} } = schema;
  const parts = [...anyOf, ...oneOf, ...(typeof items === 'object' ? [items] : [])];
  return [
    ...parts.flatMap((part) => listFields(part, prefix)),
    ...Object.entries(properties).flatMap(([name, field]): [string, Schema][] => [
      [prefix + name, field],
      ...listFields(field, `${prefix}${name}.`),
    ]),
  ];
}

/** Gives each field its tag's text, or else its schema's own, or else the one that is common to all. */
export function describeFields(schema: Schema, { name, tag }: Route): Schema {
  const texts = TEXTS_BY_TAG[tag] ?? {};
  // zod gives fields that share a schema the same object.
  const described = JSON.parse(JSON.stringify(schema)) as Schema;
  for (const [path, field] of listFields(described)) {
    const own = field.description ?? field.anyOf?.[0]?.description;
    delete field.anyOf?.[0]?.description;
    field.description = texts[`${name} ${path}`] ?? texts[path] ?? own ?? COMMON[path];
  }
  return described;
}
