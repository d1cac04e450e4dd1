import type { ReactNode } from 'react';
import { RULES_HREF } from '@/components/links/rules';
import { Fact } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { Card, Section } from '@/components/ui/section';
import { formatDuration, formatNumber } from '@/domain/common/format';
import type { Overview } from '@/domain/triage/replies';

function Span({ ms }: { ms: number | null }): ReactNode {
  return ms === null ? <span className="text-ink-faint">None</span> : formatDuration(ms);
}

function Aside({ children }: { children: ReactNode }): ReactNode {
  return <span className="block text-xs font-normal text-ink-faint">{children}</span>;
}

export function Resolution({ resolution }: Pick<Overview, 'resolution'>): ReactNode {
  const { count, meanMs, maxMs, byRules } = resolution;
  return (
    <Section title="Resolution">
      <Card>
        <dl className="grid grid-cols-2 gap-4 md:grid-cols-4">
          <Fact term="Resolutions by a replay">
            {formatNumber(count)}
            <Aside>An item that came back counts each time</Aside>
          </Fact>
          <Fact term="From failure to resolution">
            <Span ms={meanMs} />
            {maxMs !== null && <Aside>On average; at most {formatDuration(maxMs)}</Aside>}
          </Fact>
          <Fact term="Needed nobody">
            {formatNumber(byRules.resolved + byRules.discarded)}
            <Aside>
              <Link href={RULES_HREF} className="link">
                Rules
              </Link>{' '}
              resolved {formatNumber(byRules.resolved)} and discarded{' '}
              {formatNumber(byRules.discarded)}
            </Aside>
          </Fact>
          <Fact term="From failure to resolution by a rule">
            <Span ms={byRules.meanMs} />
            {byRules.meanMs !== null && <Aside>On average</Aside>}
          </Fact>
        </dl>
      </Card>
    </Section>
  );
}
