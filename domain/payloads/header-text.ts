import type { Header } from './header';
import type { HeaderValue } from './header-value';

/** A header's value as it is read, and its type where that is not text. */
export function describeHeaderValue(value: HeaderValue): { text: string; type?: string } {
  if (value === null) return { text: '', type: 'null' };
  return typeof value === 'string'
    ? { text: value }
    : { text: value.value, type: value.wireType ?? value.type };
}

/** One line for each header, to compare two lists by. */
export function writeHeaders(headers: Header[]): string {
  const lines = headers.map(([name, value]) => {
    const { text, type } = describeHeaderValue(value);
    return `${name}: ${text}${type ? ` (${type})` : ''}`;
  });
  return lines.join('\n');
}
