import { quote } from '@/components/ui/snippet';
import { sketch } from './schema';
import type { Listed } from './search';

function formatQuery({ parameters }: Listed): string {
  const pairs = parameters
    .filter((one) => one.in === 'query' && (one.required || one.example !== undefined))
    .map(({ name, example }) => {
      if (example === undefined) return `${name}=<${name}>`;
      return `${name}=${encodeURIComponent(String(example)).replace(/%3A|%2F/g, decodeURIComponent)}`;
    });
  return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}

function sampleBody({ requestBody }: Listed): unknown {
  const { schema, example } = Object.values(requestBody?.content ?? {})[0] ?? {};
  return example ?? (schema && requestBody?.required ? sketch(schema) : undefined);
}

/** A command that works once the reader has filled in what is between angle brackets. */
export function toCurl(server: string, operation: Listed): string {
  const { method, path, security } = operation;
  const address = server + path.replace(/\{(\w+)\}/g, '<$1>') + formatQuery(operation);
  const lines = [`curl ${method === 'GET' ? '' : `-X ${method} `}${quote(address)}`];
  const [schemes = {}] = security;
  if ('token' in schemes) lines.push('-H "Authorization: Bearer $NIXIE_TOKEN"');
  if ('endpointSecret' in schemes) lines.push(`-H ${quote('Authorization: Bearer <secret>')}`);

  const body = sampleBody(operation);
  if (body !== undefined) {
    lines.push(`-H ${quote('Content-Type: application/json')}`);
    lines.push(`-d ${quote(JSON.stringify(body, null, 2).replaceAll('\n', '\n  '))}`);
  }
  return lines.join(' \\\n  ');
}
