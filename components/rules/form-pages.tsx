'use client';

import { useQuery } from '@tanstack/react-query';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ruleHref, RULES_HREF } from '@/components/links/rules';
import { useRule } from '@/components/queries/rules';
import { PageBody, PageHeader } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import type { BatchDetail, BatchItem } from '@/domain/batches/replies';
import type { Page } from '@/domain/common/input';
import { MAX_PAGE_SIZE } from '@/domain/common/limits';
import { suggestRuleQuery } from '@/domain/rules/query';
import { toValues, valuesFromBatch, type RuleValues } from './form-values';
import { RuleForm } from './rule-form';

const CRUMBS = [{ href: RULES_HREF, label: 'Rules' }];

async function fetchStart(from: string | null): Promise<RuleValues> {
  if (from === null) return toValues({});
  const path = `/batches/${encodeURIComponent(from)}`;
  const batch = await api.get<BatchDetail>(path);
  const outcome = batch.counts.confirmed > batch.counts.accepted ? 'confirmed' : 'accepted';
  const { items } = await api.get<Page<BatchItem>>(`${path}/items`, {
    outcome,
    limit: MAX_PAGE_SIZE,
  });
  const groupIds = items.map(({ deadLetter }) => deadLetter.groupId);
  return valuesFromBatch(batch, suggestRuleQuery(batch, groupIds));
}

export function NewRulePage(): ReactNode {
  const [from] = useQueryState('from');
  const query = useQuery({ queryKey: ['rule-start', from], queryFn: () => fetchStart(from) });
  return (
    <>
      <PageHeader crumbs={CRUMBS} title="New rule" />
      <PageBody>
        <Loaded query={query} rows={8}>
          {(start) => <RuleForm key={from} start={start} />}
        </Loaded>
      </PageBody>
    </>
  );
}

export function EditRulePage({ slug }: { slug: string }): ReactNode {
  return (
    <>
      <PageHeader crumbs={[...CRUMBS, { href: ruleHref(slug), label: slug }]} title="Edit" />
      <PageBody>
        <Loaded query={useRule(slug)} rows={8}>
          {(rule) => <RuleForm start={toValues(rule)} stored={rule} />}
        </Loaded>
      </PageBody>
    </>
  );
}
