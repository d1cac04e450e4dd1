import { fieldsOf } from '@/domain/audit/fields';
import { describeAuditRecord } from '@/domain/audit/sentence';
import { SECTION_NOUNS, type Section } from '@/domain/setup/configuration';
import type { ConfigurationChange } from '@/domain/setup/replies';
import type { DraftRecord } from '../../audit/record';

/** Details that say which thing a record is about. */
const NOT_SETTINGS = ['slug', 'endpoint', 'collector', 'rule'];

function listFields({ action, details }: DraftRecord): ConfigurationChange['fields'] {
  if (details.changes === undefined) {
    const given = action === 'alert_channel.created' ? fieldsOf(details.settings) : details;
    const settings = Object.entries(given).filter(([name]) => !NOT_SETTINGS.includes(name));
    return settings.map(([name, to]) => ({ name, from: null, to }));
  }
  return Object.entries(fieldsOf(details.changes)).map(([name, change]) => {
    const { from = null, to = null } = fieldsOf(change);
    return { name, from, to };
  });
}

function toSentence(record: DraftRecord): string {
  return describeAuditRecord({ ...record, deadLetterId: record.deadLetterId?.toString() ?? null });
}

/** The difference is read from the audit records that a change wrote, so it can hold no secret. */
export function describeChange(
  section: Section,
  slug: string,
  records: DraftRecord[],
): ConfigurationChange {
  const noun = SECTION_NOUNS[section].replace(' ', '_');
  const own = records.filter(({ action }) =>
    [`${noun}.created`, `${noun}.updated`].includes(action),
  );
  const [record] = own;
  const replaced = record?.details.secretsReplaced;
  const others = records.filter((other) => !own.includes(other));
  return {
    section,
    slug,
    action: record?.action.endsWith('.created') ? 'create' : 'update',
    fields: record ? listFields(record) : [],
    secretsReplaced: Array.isArray(replaced) ? replaced.map(String) : [],
    consequences: [...new Set(others.map(toSentence))],
  };
}
