import { useState, type ReactNode } from 'react';
import { useWholeList } from '@/components/api/use-whole-list';
import { Checkbox } from '@/components/ui/checkbox';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { Loaded } from '@/components/ui/states';
import type { TokenAccess } from '@/domain/access/roles';
import type { Destination } from '@/domain/setup/destination-replies';

const ACCESS: Record<TokenAccess, { label: string; help?: string }> = {
  full: { label: 'All that you can do' },
  draft: {
    label: 'Read and draft',
    help: 'For an assistant. It sees no hidden value, and you submit what it drafts.',
  },
  read: { label: 'Read only', help: 'It sees no hidden value, and changes nothing.' },
};

const FEW_DESTINATIONS = 8;

interface ChoiceProps {
  /** Null for every destination. */
  chosen: string[] | null;
  onChange: (chosen: string[] | null) => void;
}

function DestinationChoice({ chosen, onChange }: ChoiceProps & { chosen: string[] }): ReactNode {
  const destinations = useWholeList<Destination>(['destinations'], '/destinations');
  const [filter, setFilter] = useState('');
  const isShown = ({ slug, name }: Destination): boolean =>
    chosen.includes(slug) || `${slug} ${name}`.toLowerCase().includes(filter.trim().toLowerCase());
  return (
    <Loaded query={destinations}>
      {(all) => (
        <div role="group" aria-label="Chosen destinations" className="-mt-2 flex flex-col gap-2">
          {all.length > FEW_DESTINATIONS && (
            <Input
              aria-label="Find a destination"
              placeholder="Find a destination"
              value={filter}
              onChange={(event) => setFilter(event.target.value)}
            />
          )}
          <div className="relative flex max-h-32 flex-col gap-1.5 overflow-y-auto rounded-md border p-2.5">
            {all.filter(isShown).map(({ slug, name }) => (
              <Checkbox
                key={slug}
                label={name}
                checked={chosen.includes(slug)}
                onCheckedChange={(checked) =>
                  onChange(checked ? [...chosen, slug] : chosen.filter((one) => one !== slug))
                }
              />
            ))}
            {!all.some(isShown) && <p className="text-ink-faint">There is no such destination.</p>}
          </div>
        </div>
      )}
    </Loaded>
  );
}

export function AccessField(): ReactNode {
  const [access, setAccess] = useState<TokenAccess>('full');
  return (
    <Field label="Access" name="access" help={ACCESS[access].help}>
      <Select value={access} onChange={(event) => setAccess(event.target.value as TokenAccess)}>
        {Object.entries(ACCESS).map(([value, { label }]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** The destinations that a personal token is narrowed to. */
export function WhereField({
  chosen,
  onChange,
  error,
}: ChoiceProps & { error: unknown }): ReactNode {
  return (
    <>
      <Field label="Where" name="destinations" error={error}>
        <Select
          value={chosen ? 'some' : 'all'}
          onChange={(event) => onChange(event.target.value === 'some' ? [] : null)}
        >
          <option value="all">Everywhere that you have a role</option>
          <option value="some">Only at the destinations that you choose</option>
        </Select>
      </Field>
      {chosen && <DestinationChoice {...{ chosen, onChange }} />}
    </>
  );
}
