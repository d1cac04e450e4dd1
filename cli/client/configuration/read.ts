import { isScalar, LineCounter, parseDocument, visit, type Document } from 'yaml';
import { suggestWithin } from '@/domain/common/suggest';
import { MAX_CONFIGURATION_BYTES, SECTIONS } from '@/domain/setup/configuration';
import { CommandError } from '../exit';
import { readText } from '../read-text';
import { findFault, type Fault } from './faults';
import { fitTypes } from './fit-types';
import { locate } from './locate';
import { listChangedNumbers } from './patch-numbers';

export interface ConfigurationFile {
  sections: Record<string, unknown>;
  /** Puts the file and line of a field such as `destinations[0].url` before what is wrong with it. */
  blame(field: string, message: string): string;
  /** The `${NAME}`s that a field takes from the environment. */
  listVariables(field: string): string[];
}

type Environment = Record<string, string | undefined>;

/** `${NAME}`, or a `${` that begins none. With one more `$` before it, it stands for itself. */
const REFERENCE = /\$(\$?)\{(?:([A-Za-z_]\w*)\})?/g;
const MALFORMED =
  'Write a variable as ${NAME}, with no spaces and no default. For the characters ${ themselves, write $${.';
const KNOWN = `The sections are ${SECTIONS.join(', ')}.`;

function refuse(message: string): CommandError {
  return new CommandError('invalid', message);
}

function refuseReference(name: string | undefined, environment: Environment): string | null {
  if (name === undefined) return MALFORMED;
  if (!Object.hasOwn(environment, name)) return `${name} is not set.`;
  return environment[name] ? null : `${name} is empty.`;
}

/** Values go in after parsing, so that no secret can be read as YAML. Gives the references that have none. */
function substitute(document: Document, environment: Environment): Fault[] {
  const faults: Fault[] = [];
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value !== 'string') return;
      node.value = node.value.replace(REFERENCE, (whole, escaped: string, name?: string) => {
        if (escaped) return whole.slice(1);
        const cause = refuseReference(name, environment);
        if (cause) faults.push({ offset: node.range?.[0] ?? 0, cause });
        return environment[name ?? ''] ?? '';
      });
    },
  });
  return faults;
}

/** Through JSON, so that what an alias repeats is a copy, whose values can take other types. */
function toContent(document: Document, file: string): object {
  let content: unknown;
  try {
    content = JSON.parse(JSON.stringify(document.toJS()));
  } catch (error) {
    throw refuse(`${file}: ${(error as Error).message.split('\n')[0]}.`);
  }
  if (content instanceof Object && !Array.isArray(content)) return content;
  throw refuse(`${file} has no sections. ${KNOWN}`);
}

export async function readConfigurationFile(
  file: string,
  environment: Environment,
): Promise<ConfigurationFile> {
  const lineCounter = new LineCounter();
  // YAML counts a carriage return alone as a line break, and the parser does not.
  const text = (await readText(file, MAX_CONFIGURATION_BYTES)).replace(/\r\n?/g, '\n');
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const fault = findFault(document, text);
  const faults = fault ? [fault] : substitute(document, environment);
  if (faults.length > 0)
    throw refuse(faults.map(({ offset, cause }) => `${at(offset)}: ${cause}`).join('\n'));

  function asWritten(field: string): string | undefined {
    const { node } = locate(document, field);
    return isScalar(node) ? node.source : undefined;
  }

  function listVariables(field: string): string[] {
    const references = [...(asWritten(field) ?? '').matchAll(REFERENCE)];
    return references.filter(([, escaped]) => !escaped).map(([whole]) => whole);
  }

  function blame(field: string, message: string): string {
    const names = listVariables(field);
    const from = names.length > 0 ? ` (from ${names.join(', ')})` : '';
    return `${at(locate(document, field).offset)}: ${message}${from}`;
  }

  // A section whose name starts with x- is a place for anchors.
  const entries = Object.entries(toContent(document, file)).filter(
    ([name]) => !name.startsWith('x-'),
  );
  const [unknown] = entries.find(([name]) => !SECTIONS.some((known) => known === name)) ?? [];
  if (unknown !== undefined) {
    const near = suggestWithin(2, unknown, SECTIONS);
    throw refuse(
      blame(unknown, `“${unknown}” is not a section. ${near ? `Did you mean ${near}?` : KNOWN}`),
    );
  }
  const sections = Object.fromEntries(entries);
  const changed = listChangedNumbers(sections.rules, asWritten);
  if (changed.length > 0)
    throw refuse(changed.map(({ field, message }) => blame(field, message)).join('\n'));
  fitTypes(sections, asWritten);
  return { sections, blame, listVariables };
}
