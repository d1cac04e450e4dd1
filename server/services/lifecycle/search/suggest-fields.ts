import { sql } from 'drizzle-orm';
import { deadLetters } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { suggestFieldsSchema } from '@/domain/events/dead-letter-input';
import type { SuggestedFields } from '@/domain/queries/replies';
import type { Context } from '../../platform/context';
import { inSnapshot } from '../../platform/snapshot';
import { inTeamsWith } from '../../platform/team-scope';
import { buildFilter } from './filter';
import { isSearchable } from './match-text';
import { findNewestIds } from './newest';
import { sampleIds } from './sample';
import { KIND, readFieldValue, unescape } from './tokens';

const NEWEST = 50;
const SAMPLED = 64;
const MAX_FIELDS = 500;
const MAX_VALUES = 12;

/** The fields of a sample of the items that match, the most common first. They come from the index, which holds nothing hidden. */
export async function suggestFields(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<SuggestedFields> {
  requireAbilityAnywhere(actor, 'view');
  const { q } = parseInput(suggestFieldsSchema, input);
  const rows = await inSnapshot(ctx, async (tx) => {
    const filter = await buildFilter(tx, actor, q);
    const ids = sql`${await findNewestIds(tx, filter, NEWEST)} || ${sampleIds(SAMPLED)}`;
    return tx.execute<{ name: string; values: string[] }>(sql`
      with picked as materialized (
        select id from (select * from dead_letters where id = any(${ids}) offset 0) dead_letters
        where ${filter.items} and ${isSearchable(deadLetters.destination)}
          and ${inTeamsWith(actor, 'operate', deadLetters.owner)}
      ), fields as (
        select dead_letter_id, substr(split_part(token, '=', 1), 2) collate "C" as name,
          split_part(token, '=', 2) collate "C" as value
        from search_tokens, unnest(tsvector_to_array(tokens)) token
        where dead_letter_id = any(array(select id from picked)) and starts_with(token, ${KIND.field}::text)
      ), counted as (
        select name, value, count(distinct dead_letter_id) as items
        from fields where strpos(name, '.') > 0 group by name, rollup(value)
      )
      select name,
        to_json((array_agg(value order by items desc, value) filter (where value is not null))[1:${MAX_VALUES}]) as values
      from counted group by name order by max(items) desc, name limit ${MAX_FIELDS}`);
  });
  const items = rows.map(({ name, values }) => ({
    name: unescape(name),
    values: [...new Set(values.flatMap((value) => readFieldValue(value) ?? []))],
  }));
  return { items };
}
