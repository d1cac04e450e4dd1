import { z } from 'zod';
import { pageShape, requiredText, slugSchema } from '../common/input';

export const TRACE_VALUES = ['traceId', 'spanId', 'traceparent', 'correlationId'] as const;
export type TraceValues = Partial<Record<(typeof TRACE_VALUES)[number], string>>;

/** Other braces stand for themselves, as those of the JSON in a Grafana link do. */
const PLACEHOLDER = /\{(\w+)\}/g;
const LISTED = TRACE_VALUES.map((name) => `{${name}}`).join(', ');

function listPlaceholders(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

function refuseTemplate(template: string): string | null {
  const [, host] = /^https?:\/\/([^/?#]+)/i.exec(template) ?? [];
  if (host === undefined) return 'Use a link that starts with http:// or https://';
  if (/[{}]/.test(host)) return 'A placeholder may stand only after the host';
  if (host.includes('@')) return 'Leave the user name and password out of the link';
  if (/[\s\\]/.test(host) || !URL.canParse(template)) return 'Not a URL';
  const names = listPlaceholders(template);
  const unknown = names.find((name) => !TRACE_VALUES.some((known) => known === name));
  if (unknown !== undefined) return `There is no {${unknown}}. Use ${LISTED}`;
  return names.length === 0 ? `Put in at least one of ${LISTED}` : null;
}

const templateSchema = requiredText(2000).superRefine((template, check) => {
  const message = refuseTemplate(template);
  if (message) check.addIssue({ code: 'custom', message });
});

export const updateTraceLinkSchema = z
  .strictObject({
    slug: slugSchema,
    /** The link's text. */
    name: requiredText(100),
    url: templateSchema,
    /** Null for all teams. */
    team: slugSchema.nullable(),
  })
  .partial();

export const createTraceLinkSchema = updateTraceLinkSchema.extend({
  slug: slugSchema,
  url: templateSchema,
});

export const listTraceLinksSchema = z.strictObject(pageShape);

/** Null unless there is a value for every placeholder. */
export function fillTemplate(template: string, values: TraceValues): string | null {
  const valueOf = (name: string): string => values[name as keyof TraceValues] ?? '';
  if (!listPlaceholders(template).every(valueOf)) return null;
  const filled = template.replace(PLACEHOLDER, (_, name: string) =>
    encodeURIComponent(valueOf(name)),
  );
  return new URL(filled).href;
}
