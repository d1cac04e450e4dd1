import type { ReactNode } from 'react';
import { Callout } from '@/components/ui/callout';
import { ExactText } from '@/components/ui/exact-text';
import { plural } from '@/domain/common/format';
import { MAX_VIOLATIONS } from '@/domain/common/limits';
import type { ContractCheck, Violation } from '@/domain/destinations/replies';

const HIDDEN_UNCHECKED = 'Hidden values are checked once they are revealed.';

export function ViolationList({
  violations,
}: {
  violations: (Violation & { count?: number })[];
}): ReactNode {
  return (
    <ul aria-label="Contract violations">
      {violations.map(({ path, message, count }, index) => (
        <li key={index}>
          {path ? (
            <code className="mr-1 text-xs text-ink">
              <ExactText>{path}</ExactText>
            </code>
          ) : (
            'The body'
          )}{' '}
          <ExactText>{message}</ExactText>
          {count !== undefined && `, in ${plural(count, 'item')}`}
        </li>
      ))}
      {violations.length >= MAX_VIOLATIONS && <li>There may be more.</li>}
    </ul>
  );
}

interface StandingProps {
  check: ContractCheck | null | undefined;
  /** What was checked, such as "This edit". */
  subject: string;
}

/** Nothing where no contract applies. */
export function ContractStanding({ check, subject }: StandingProps): ReactNode {
  if (!check?.applies) return null;
  if (check.violations.length === 0 && check.visibleOnly) {
    return (
      <Callout title={`${subject} meets the contract in its visible values`}>
        {HIDDEN_UNCHECKED}
      </Callout>
    );
  }
  if (check.violations.length === 0) {
    return <Callout tone="success" title={`${subject} meets the contract`} />;
  }
  return (
    <Callout tone="warning" title={`${subject} breaks the contract`}>
      <ViolationList violations={check.violations} />
      {check.visibleOnly && <p className="mt-1">{HIDDEN_UNCHECKED}</p>}
    </Callout>
  );
}
