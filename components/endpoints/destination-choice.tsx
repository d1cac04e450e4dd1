import type { ReactNode } from 'react';
import { NEW_DESTINATION_HREF } from '@/components/links/destinations';
import { useDestinations } from '@/components/queries/destinations';
import { Checkbox } from '@/components/ui/checkbox';
import { FieldMessage } from '@/components/ui/field-message';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/states';
import type { Destination } from '@/domain/setup/destination-replies';
import { SENDERS } from '@/domain/setup/senders';

function describe({ team, signingScheme, can, placeholder, archivedAt }: Destination): string {
  if (archivedAt) return 'It is archived.';
  if (!can.configure.allowed) return can.configure.reason;
  if (placeholder) return 'It has no address yet.';
  return `Team ${team} · ${signingScheme ? `signed as ${SENDERS[signingScheme].name}` : 'not signed'}`;
}

interface Props {
  chosen: string[];
  onChange: (slugs: string[]) => void;
  error: string | undefined;
}

export function DestinationChoice({ chosen, onChange, error }: Props): ReactNode {
  return (
    <fieldset className="min-w-0" data-invalid={error}>
      <legend className="mb-1.5 font-medium">Destinations</legend>
      <Loaded query={useDestinations()} rows={2}>
        {(destinations) => (
          <div className="grid gap-x-6 gap-y-2 sm:grid-cols-2">
            {destinations
              .filter(({ slug, archivedAt }) => !archivedAt || chosen.includes(slug))
              .map((destination) => (
                <Checkbox
                  key={destination.slug}
                  label={destination.slug}
                  help={describe(destination)}
                  disabled={!destination.can.configure.allowed || destination.placeholder}
                  checked={chosen.includes(destination.slug)}
                  onCheckedChange={(checked) => {
                    const others = chosen.filter((slug) => slug !== destination.slug);
                    onChange(checked ? [...others, destination.slug] : others);
                  }}
                />
              ))}
            {destinations.length === 0 && (
              <Link href={NEW_DESTINATION_HREF} className="link">
                Add a destination first
              </Link>
            )}
          </div>
        )}
      </Loaded>
      <FieldMessage message={error} />
    </fieldset>
  );
}
