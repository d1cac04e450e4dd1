import type { Json } from '@/domain/common/json-value';
import type { AppliedConfiguration, ConfigurationChange } from '@/domain/setup/replies';
import type { ConfigurationFile } from './read';

const ADDRESSES = ['url', 'probeUrl'];

function withoutPath(address: Json): Json {
  return typeof address === 'string'
    ? address.replace(/^([^/]*\/\/[^/?#]*)[/?#].+/s, '$1/…')
    : address;
}

/** Many addresses have their secret in the path, and one that comes from the environment is kept out of git for a reason. */
export function hidePaths(
  result: AppliedConfiguration,
  { sections, listVariables }: ConfigurationFile,
): AppliedConfiguration {
  function hide(change: ConfigurationChange): ConfigurationChange {
    const entries = sections[change.section] as { slug: string }[];
    const entry = `${change.section}[${entries.findIndex(({ slug }) => slug === change.slug)}]`;
    const fields = change.fields.map(({ name, from, to }) =>
      ADDRESSES.includes(name) && listVariables(`${entry}.${name}`).length > 0
        ? { name, from: withoutPath(from), to: withoutPath(to) }
        : { name, from, to },
    );
    return { ...change, fields };
  }
  return { ...result, changes: result.changes.map(hide) };
}
