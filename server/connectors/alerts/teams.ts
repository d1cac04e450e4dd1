import type { AlertMessage } from '@/domain/triage/replies';

/** Teams posts up to about 28 KB. A workflow answers 202 before it tries, so a larger card would be lost unseen. */
const MAX_BYTES = 20_000;

/**
 * Unlike a `TextBlock`, a `TextRun` is not read as Markdown. It may still expand `{{DATE(…)}}` and
 * `{{TIME(…)}}`, so those are parted between two runs.
 */
function plainText(text: string, style: object = {}): object {
  const parts = text.split(/(?<=\{)(?=\{(?:DATE|TIME))/);
  return {
    type: 'RichTextBlock',
    inlines: parts.map((part) => ({ type: 'TextRun', text: part, ...style })),
  };
}

/** What the trigger "When a Teams webhook request is received" takes. */
export function toTeamsMessage(message: AlertMessage): object {
  const { title, lines, url } = message;
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.4',
    body: [
      plainText(title, { weight: 'Bolder', size: 'Medium' }),
      ...lines.map((line) => plainText(line)),
    ],
    actions: [{ type: 'Action.OpenUrl', title: 'Open in Nixie', url }],
    msteams: { width: 'Full' },
  };
  if (lines.length > 0 && Buffer.byteLength(JSON.stringify(content)) > MAX_BYTES)
    return toTeamsMessage({ ...message, lines: lines.slice(0, -1) });
  return {
    type: 'message',
    attachments: [
      { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content },
    ],
  };
}
