import type { ReactNode } from 'react';
import { Copyable } from '@/components/ui/copy-button';
import { Description, DescriptionList } from '@/components/ui/description-list';
import { ExactText } from '@/components/ui/exact-text';
import { Time } from '@/components/ui/time';
import { fieldsOf, nameAuditField } from '@/domain/audit/fields';
import type { AuditRecord } from '@/domain/audit/replies';
import type { Json } from '@/domain/common/json-value';

/** `planHash` reads "Plan hash". */
function nameTerm(key: string): string {
  const words = nameAuditField(key).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return words.replace(/^./, (first) => first.toUpperCase());
}

function show(value: Json | undefined): string {
  if (value === null || value === undefined) return 'none';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object') return String(value);
  const parts = Array.isArray(value)
    ? value.map((one) => (typeof one === 'object' ? `(${show(one)})` : show(one)))
    : Object.entries(value).map(([key, one]) => `${key}: ${show(one)}`);
  return parts.join(', ') || 'none';
}

function Change({ change }: { change: Json }): ReactNode {
  const { from, to } = fieldsOf(change);
  return (
    <>
      <span className="text-ink-faint">from </span>
      <ExactText>{show(from)}</ExactText>
      <span className="text-ink-faint"> to </span>
      <span className="font-medium">
        <ExactText>{show(to)}</ExactText>
      </span>
    </>
  );
}

function Policy({ policy, destination }: Pick<AuditRecord, 'policy' | 'destination'>): ReactNode {
  const rules = Object.entries(policy ?? {}).filter(([, value]) => show(value) !== 'none');
  return (
    <Description term="Policy then">
      <ul
        aria-label={`The policy of ${destination} at the time`}
        className="flex flex-wrap gap-x-4"
      >
        {rules.map(([key, value]) => (
          <li key={key}>
            <span className="text-ink-faint">{nameTerm(key)}:</span> {show(value)}
          </li>
        ))}
      </ul>
    </Description>
  );
}

/** Everything that a record holds. */
export function RecordDetails({ record }: { record: AuditRecord }): ReactNode {
  const { actor } = record;
  const { changes, ...facts } = record.details;
  return (
    <DescriptionList className="col-span-full mt-1 mb-2 rounded-md border bg-sunken p-3 text-xs">
      {Object.entries(fieldsOf(changes)).map(([field, change]) => (
        <Description key={field} term={nameTerm(field)}>
          <Change change={change} />
        </Description>
      ))}
      {Object.entries(facts).map(([key, value]) => (
        <Description key={key} term={nameTerm(key)}>
          <ExactText>{show(value)}</ExactText>
        </Description>
      ))}
      {record.policy && <Policy policy={record.policy} destination={record.destination} />}
      <div aria-hidden className="col-span-2 border-t first:hidden" />
      <Description term="Record">
        {record.seq}, <code>{record.action}</code>
      </Description>
      <Description term="Time">
        <Time at={record.at} exact />
      </Description>
      <Description term="By">
        {actor.email ?? actor.name}
        {actor.token && `, with the token “${actor.token}”`}
      </Description>
      <Description term="Kept for">{record.team ? `Team ${record.team}` : 'All teams'}</Description>
      <Description term="Hash">
        <Copyable value={record.hash} label="Copy hash" />
      </Description>
    </DescriptionList>
  );
}
