import clsx from 'clsx';
import { Check, CircleHelp, PlugZap, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import type { CollectorTest } from '@/domain/brokers/replies';
import { formatDuration, plural } from '@/domain/common/format';

function describeWaiting(backlog: number | null): string {
  if (backlog === null) return 'It can be read.';
  if (backlog === 0) return 'Nothing is waiting now.';
  return `${plural(backlog, 'dead letter')} ${backlog === 1 ? 'is' : 'are'} waiting.`;
}

const MARKS = {
  passed: { icon: Check, colour: 'text-success', label: 'Passed' },
  failed: { icon: X, colour: 'text-danger', label: 'Failed' },
  unknown: { icon: CircleHelp, colour: 'text-warning', label: 'Not known' },
};

function Checks({ checks }: Pick<CollectorTest, 'checks'>): ReactNode {
  if (checks.length === 0) return null;
  return (
    <ul aria-label="Checks" className="mt-1.5 flex flex-col gap-1">
      {checks.map(({ result, text }) => {
        const { icon: Icon, colour, label } = MARKS[result];
        return (
          <li key={text} className="flex gap-1.5">
            <Icon
              role="img"
              aria-label={label}
              className={clsx('mt-0.75 size-3.5 shrink-0', colour)}
            />
            {text}
          </li>
        );
      })}
    </ul>
  );
}

function Outcome({ result }: { result: CollectorTest }): ReactNode {
  const { ok, checks, notice } = result;
  if (!ok) {
    return (
      <Callout tone="danger" title="The test failed">
        {checks.length === 0 ? result.message : notice}
        <Checks checks={checks} />
      </Callout>
    );
  }
  return (
    <Callout
      tone={notice ? 'warning' : 'success'}
      title={`Connected in ${formatDuration(result.durationMs)}`}
    >
      {notice ?? describeWaiting(result.backlog)}
      <Checks checks={checks} />
    </Callout>
  );
}

interface Props {
  result: CollectorTest | undefined;
  busy: boolean;
  onTest: () => void;
}

export function ConnectionTest({ result, busy, onTest }: Props): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Button icon={PlugZap} busy={busy} onClick={onTest}>
          Test the connection
        </Button>
        <span className="text-xs text-ink-faint">A test takes no message and saves nothing.</span>
      </div>
      <div role="status" className="empty:hidden">
        {result && <Outcome result={result} />}
      </div>
    </div>
  );
}
