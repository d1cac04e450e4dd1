import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Schema } from '@/domain/common/openapi';
import { Paragraphs } from './prose';
import { describeLimits, describeType, resolve, shapesIn, type Named } from './schema';

interface FieldsProps {
  schema: Schema;
  named: Named;
  /** A request marks what must be given, and a reply what may be left out. */
  side: 'request' | 'reply';
}

function Field({
  name,
  required,
  ...props
}: FieldsProps & { name: string; required: boolean }): ReactNode {
  const { schema, named, side } = props;
  const [open, setOpen] = useState(false);
  const description =
    schema.description ?? schema.anyOf?.[0]?.description ?? resolve(schema, named).description;
  const label = <span className="font-mono text-xs font-medium">{name}</span>;
  return (
    <li className="py-1.5">
      <div className="flex flex-wrap items-baseline gap-x-2.5">
        {shapesIn(schema, named).length > 0 ? (
          <button
            type="button"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
            className="group -my-1 -ml-4 py-1 text-accent"
          >
            <ChevronRight
              aria-hidden
              className="mr-1 inline size-3 group-aria-expanded:rotate-90"
            />
            {label}
          </button>
        ) : (
          label
        )}
        <span className="min-w-0 font-mono text-xs wrap-anywhere text-ink-faint">
          {describeType(schema, named)}
        </span>
        {side === 'request' && required && <span className="text-xs text-warning">required</span>}
        {side === 'reply' && !required && <span className="text-xs text-ink-faint">optional</span>}
        <span className="text-xs text-ink-faint">{describeLimits(schema)}</span>
      </div>
      {description && (
        <div className="flex flex-col gap-1">
          <Paragraphs text={description} />
        </div>
      )}
      {open && (
        <div className="mt-1.5 border-l pl-1.5">
          <Fields {...props} />
        </div>
      )}
    </li>
  );
}

/** The fields of an object. Those that hold objects open in place. */
export function Fields({ schema, named, side }: FieldsProps): ReactNode {
  const shapes = shapesIn(schema, named);
  return shapes.map(({ properties = {}, required = [] }, n) => (
    <div key={n} className="pl-4">
      {shapes.length > 1 && (
        <p className="pt-2 text-xs font-medium text-ink-faint">{n === 0 ? 'Either' : 'Or'}</p>
      )}
      <ul className="divide-y">
        {Object.entries(properties).map(([name, field]) => (
          <Field
            key={name}
            name={name}
            required={required.includes(name)}
            schema={field}
            named={named}
            side={side}
          />
        ))}
      </ul>
    </div>
  ));
}
