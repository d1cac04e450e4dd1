import { eq } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { destinations } from '@/db/schema';
import { splitCredentials } from '@/domain/brokers/collector-address';
import { CLEARABLE } from '@/domain/setup/configuration';
import type { Unlisted } from '@/domain/setup/replies';
import { readContracts } from '../../destinations/contracts/stored';
import { findCollector } from './collectors';
import type { Entry, Step } from './sections';

/** For each field that is merged by name, the names that are stored. Credentials in the entry's `url` are its own. */
async function readNames(
  db: Queryable,
  { section, entry }: Step,
): Promise<Record<string, string[]>> {
  if (section === 'destinations') {
    const [row] = await db.select().from(destinations).where(eq(destinations.slug, entry.slug));
    return {
      headers: row?.headerNames ?? [],
      retry: Object.keys(row?.retry ?? {}),
      schemas: row ? Object.keys(readContracts(row).schemas) : [],
    };
  }
  const row = await findCollector(db, entry.slug);
  if (!row) return { options: [], mapping: [], credentials: [] };
  const url = typeof entry.url === 'string' && URL.canParse(entry.url) ? entry.url : row.url;
  const inUrl = splitCredentials(row.kind, url).credentials;
  return {
    options: Object.keys(row.options),
    mapping: Object.keys(row.mapping),
    credentials: row.credentialNames.filter((name) => !Object.hasOwn(inUrl, name)),
  };
}

/** Says a null for a whole list or map as the entry's own route takes it. */
export async function spellOutNulls(db: Queryable, step: Step): Promise<Entry> {
  const { section, entry } = step;
  if (section !== 'destinations' && section !== 'collectors') return entry;
  const cleared = CLEARABLE[section].filter((field) => entry[field] === null);
  if (cleared.length === 0) return entry;
  const stored = await readNames(db, step);
  const emptied = cleared.map((field) => {
    const names = field === 'statusMap' ? [] : stored[field];
    return [field, names ? Object.fromEntries(names.map((name) => [name, null])) : []];
  });
  return { ...entry, ...Object.fromEntries(emptied) };
}

/** What the server has in a merged field that the entry gives, and that the entry does not name. */
export async function findUnlisted(db: Queryable, step: Step): Promise<Unlisted[]> {
  const { section, entry } = step;
  if (section !== 'destinations' && section !== 'collectors') return [];
  const names = Object.entries(await readNames(db, step)).flatMap(([field, stored]) => {
    if (!entry[field]) return [];
    const given = Object.keys(entry[field]).map((name) =>
      field === 'headers' ? name.toLowerCase() : name,
    );
    return stored.filter((name) => !given.includes(name)).map((name) => `${field}.${name}`);
  });
  return names.length > 0 ? [{ section, slug: entry.slug, names }] : [];
}
