import type { ReactNode } from 'react';
import { Callout } from '@/components/ui/callout';
import { CategoryBadge } from '@/components/ui/category-badge';
import { formatDuration } from '@/components/ui/format';
import type { TestResult } from '@/domain/destination';

export function TestOutcome({ result }: { result: TestResult }): ReactNode {
  const { ok, status, category, message } = result;
  const time = formatDuration(result.durationMs);
  return (
    <Callout
      tone={ok ? 'success' : 'danger'}
      title={
        status === null
          ? `The test got no reply after ${time}`
          : `The test was answered with ${status} in ${time}`
      }
      action={category && <CategoryBadge category={category} />}
    >
      {category === 'invalid_contract' && (
        <p>The receiver was reached. It may simply not take events of the type nixie.test.</p>
      )}
      {message && <p className="line-clamp-4 font-mono text-xs whitespace-pre-wrap">{message}</p>}
    </Callout>
  );
}
