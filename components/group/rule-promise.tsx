'use client';

import { Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { ruleHref } from '@/components/links/rules';
import { useNow } from '@/components/ui/clock';
import { Link } from '@/components/ui/link';
import { describePromise } from '@/domain/rules/words';
import type { Group } from '@/domain/triage/group-replies';

/** Says what a rule will do with a group's open items, and leads to the rule. */
export function RulePromise({ group: { rule, openCount } }: { group: Group }): ReactNode {
  const now = useNow();
  if (!rule) return null;
  return (
    <Link
      href={ruleHref(rule.slug)}
      className="relative flex min-h-6 min-w-0 items-center gap-1.5 font-medium text-balance text-accent hover:underline"
    >
      <Repeat aria-hidden className="size-3.5 shrink-0" />
      {describePromise(rule, openCount, now)}
    </Link>
  );
}
