import clsx from 'clsx';
import { Check, ChevronDown } from 'lucide-react';
import type { ComponentProps, ReactElement, ReactNode } from 'react';
import { useSummary } from '@/components/queries/dead-letters';
import { Button } from '@/components/ui/button';
import { CategoryBadge } from '@/components/ui/category-badge';
import { Menu, MENU_ITEM } from '@/components/ui/menu';
import { loadedOverlays } from '@/components/ui/overlays';
import { STATE_LOOK } from '@/components/ui/state-badge';
import { Loaded } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import type { Category } from '@/domain/causes/category';
import { formatNumber } from '@/domain/common/format';
import { STATES, UNFINISHED_STATES } from '@/domain/events/dead-letter';
import type { Facet } from '@/domain/events/replies';
import { valuesOf, withValues } from './filter';

export interface FilterProps {
  /** A valid query. */
  q: string;
  onChange: (q: string) => void;
}

const FACETS = { category: 'Category', destination: 'Destination', owner: 'Owner' } as const;

const STATE_TABS: { label: string; states: readonly string[] }[] = [
  { label: 'Unfinished', states: UNFINISHED_STATES },
  ...STATES.map((state) => ({ label: STATE_LOOK[state].label, states: [state] })),
  { label: 'All', states: [] },
];

export function StateTabs({ q, onChange }: FilterProps): ReactNode {
  const { data, isError } = useSummary(withValues(q, 'state', []));
  function countIn(states: readonly string[]): string | undefined {
    if (isError || !data) return isError ? '?' : undefined;
    const parts = data.facets.state.filter(
      ({ value }) => states.length === 0 || states.includes(value),
    );
    return formatNumber(
      parts.reduce((sum, { count }) => sum + count, 0),
      data.capped,
    );
  }

  const chosen = valuesOf(q, 'state');
  return (
    <Tabs
      label="State"
      value={STATES.filter((state) => chosen.includes(state)).join()}
      options={STATE_TABS.map(({ label, states }) => ({
        label,
        value: states.join(),
        count: countIn(states),
      }))}
      onChange={(states) => onChange(withValues(q, 'state', states ? states.split(',') : []))}
      className="border-b px-1.5 sm:px-2 md:px-3"
    />
  );
}

/** Counts leave out this facet's own choice, so they say what ticking a value would add. */
function FacetValues({ facet, q, onChange }: FilterProps & { facet: Facet }): ReactNode {
  const { DropdownMenu } = loadedOverlays();
  const chosen = valuesOf(q, facet);
  const toggle = (value: string, on: boolean): void =>
    onChange(
      withValues(q, facet, on ? [...chosen, value] : chosen.filter((other) => other !== value)),
    );
  return (
    <Loaded query={useSummary(withValues(q, facet, []))} rows={3}>
      {({ facets, capped }) => {
        const counts = new Map(facets[facet].map(({ value, count }) => [value, count]));
        const values = [...new Set([...counts.keys(), ...chosen])];
        if (values.length === 0)
          return (
            <DropdownMenu.Item disabled className={MENU_ITEM}>
              Nothing matches
            </DropdownMenu.Item>
          );
        return values.map((value) => (
          <DropdownMenu.CheckboxItem
            key={value}
            checked={chosen.includes(value)}
            onCheckedChange={(on) => toggle(value, on)}
            className={MENU_ITEM}
          >
            <Check
              aria-hidden
              className={chosen.includes(value) ? 'size-3.5 text-accent' : 'invisible size-3.5'}
            />
            <span className="min-w-0 flex-1 truncate">
              {facet === 'category' ? <CategoryBadge category={value as Category} plain /> : value}
            </span>
            <span className="pl-3 text-xs text-ink-faint">
              {formatNumber(counts.get(value) ?? 0, capped)}
            </span>
          </DropdownMenu.CheckboxItem>
        ));
      }}
    </Loaded>
  );
}

export function triggerFor(label: string, active: boolean): ReactElement<ComponentProps<'button'>> {
  return (
    <Button variant="ghost" className={clsx('max-sm:px-1.5', active && 'bg-selected text-accent!')}>
      {label}
      <ChevronDown aria-hidden className="size-3 max-sm:hidden" />
    </Button>
  );
}

export function FacetMenus({ q, onChange }: FilterProps): ReactNode {
  return (['category', 'destination', 'owner'] as const).map((facet) => (
    <Menu key={facet} trigger={triggerFor(FACETS[facet], valuesOf(q, facet).length > 0)}>
      <FacetValues {...{ facet, q, onChange }} />
    </Menu>
  ));
}
