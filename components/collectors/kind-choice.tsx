'use client';

import { useId, type ReactNode } from 'react';
import { BROKER_KINDS, COLLECTOR_KINDS, type CollectorKind } from '@/domain/brokers/registry';

interface Props {
  value: CollectorKind;
  onChange: (kind: CollectorKind) => void;
}

/** People know their broker by its name, so only the chosen one is explained. */
export function KindChoice({ value, onChange }: Props): ReactNode {
  const id = useId();
  return (
    <fieldset className="min-w-0" aria-describedby={`${id}-help`}>
      <legend className="mb-1.5 font-medium">They are in</legend>
      <div className="grid grid-cols-2 gap-2 sm:grid-cols-4">
        {COLLECTOR_KINDS.map((kind) => (
          <label
            key={kind}
            className="flex min-h-9 items-center gap-2 rounded-md border border-line-strong px-2.5 font-medium has-checked:border-accent has-checked:bg-selected has-enabled:cursor-pointer"
          >
            <input
              type="radio"
              name={id}
              className="size-3.5 shrink-0"
              checked={kind === value}
              onChange={() => onChange(kind)}
            />
            {BROKER_KINDS[kind].label}
          </label>
        ))}
      </div>
      <p id={`${id}-help`} className="mt-1.5 text-xs text-ink-faint">
        {BROKER_KINDS[value].summary}
      </p>
    </fieldset>
  );
}
