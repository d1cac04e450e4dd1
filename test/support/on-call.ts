import { z } from 'zod';
import type { ReceivedRequest, Reply } from './receiver';

/* Stand-ins that refuse what the real services' documentation says they refuse. Give `answer` to a receiver. */

export const ROUTING_KEY = 'sampleroutingkeyofthirtytwochars';

function readJson({ method, headers, body }: ReceivedRequest) {
  const isJson = method === 'POST' && headers['content-type'] === 'application/json';
  return isJson ? JSON.parse(body.toString()) : null;
}

const keys = { routing_key: z.string().length(32), dedup_key: z.string().min(1).max(255) };
const pagerDutyEvent = z.discriminatedUnion('event_action', [
  z.strictObject({ ...keys, event_action: z.literal('resolve') }),
  z.strictObject({
    ...keys,
    event_action: z.literal('trigger'),
    payload: z.strictObject({
      summary: z.string().min(1).max(1024),
      source: z.string().min(1),
      severity: z.enum(['critical', 'error', 'warning', 'info']),
      timestamp: z.iso.datetime().optional(),
      group: z.string().optional(),
      class: z.string().optional(),
      custom_details: z.looseObject({}).optional(),
    }),
    client: z.string().optional(),
    client_url: z.url().optional(),
    links: z.array(z.strictObject({ href: z.url(), text: z.string().optional() })).optional(),
  }),
]);

/** The Events API v2: a trigger with the key of an open incident pages nobody, and a resolve of no such key is dropped. */
export function createPagerDuty() {
  const open = new Map();
  const pages = [];
  return {
    /** The first trigger of each incident that is open, and of each that ever was. */
    open: () => [...open.values()],
    pages,
    answer(request: ReceivedRequest): Reply {
      const { data: event } = pagerDutyEvent.safeParse(readJson(request));
      if (!event || request.body.length > 512 * 1024)
        return { status: 400, body: '{"status":"invalid event"}' };
      if (event.routing_key !== ROUTING_KEY)
        return { status: 400, body: `Invalid routing key ${event.routing_key}` };
      if (event.event_action === 'resolve') open.delete(event.dedup_key);
      else if (!open.has(event.dedup_key)) {
        open.set(event.dedup_key, event);
        pages.push(event);
      }
      return {
        status: 202,
        body: JSON.stringify({ status: 'success', dedup_key: event.dedup_key }),
      };
    },
  };
}

const textRun = z.strictObject({
  type: z.literal('TextRun'),
  text: z.string().refine((text) => !/\{\{(DATE|TIME)\(/.test(text)),
  weight: z.enum(['Default', 'Lighter', 'Bolder']).optional(),
  size: z.enum(['Default', 'Small', 'Medium', 'Large', 'ExtraLarge']).optional(),
});
const card = z.strictObject({
  $schema: z.url(),
  type: z.literal('AdaptiveCard'),
  version: z.enum(['1.2', '1.3', '1.4']),
  body: z.array(z.strictObject({ type: z.literal('RichTextBlock'), inlines: z.array(textRun) })),
  actions: z.array(
    z.strictObject({ type: z.literal('Action.OpenUrl'), title: z.string(), url: z.url() }),
  ),
  msteams: z.strictObject({ width: z.literal('Full') }).optional(),
});
const teamsMessage = z.strictObject({
  type: z.literal('message'),
  attachments: z.tuple([
    z.strictObject({
      contentType: z.literal('application/vnd.microsoft.card.adaptive'),
      contentUrl: z.null(),
      content: card,
    }),
  ]),
});

/** What Teams would show. Null for a card that is too large, or has anything that is read as markup. */
export function showCard(message: unknown) {
  const { data } = teamsMessage.safeParse(message);
  if (!data || Buffer.byteLength(JSON.stringify(message)) > 28_000) return null;
  const [{ content }] = data.attachments;
  const lines = content.body.map(({ inlines }) => inlines.map(({ text }) => text).join(''));
  return { lines, url: content.actions[0].url };
}

/** A workflow, which answers 202 before it finds out whether the card can be posted. */
export function createTeams() {
  const posted = [];
  return {
    posted,
    answer(request: ReceivedRequest): Reply {
      if (!request.path.includes('sig=') || request.headers.authorization)
        return { status: 401, body: '{"error":{"code":"AuthorizationFailed"}}' };
      const shown = showCard(readJson(request));
      if (shown) posted.push(shown);
      return { status: 202 };
    },
  };
}
