import type { AlertMessage } from '@/domain/triage/replies';

const MAX_HEADER_LENGTH = 150;

/** What a chat service could read as a mention, a link, an emoji or formatting. */
const MARKUP = /[@#~*_[\]\\]|:.|\.\p{L}{2}/u;

/** Slack makes mentions and links of what is in angle brackets. */
function withoutBrackets(text: string): string {
  return text.replaceAll('<', '‹').replaceAll('>', '›');
}

/** A code span stops all markup and adds nothing to the word, so a slug that is copied is still the slug. */
function quoteWord(word: string): string {
  const core = /[.,:]$/.test(word) ? word.slice(0, -1) : word;
  return MARKUP.test(core) ? `\`${core}\`${word.slice(core.length)}` : word;
}

function toMarkdown(line: string): string {
  const text = withoutBrackets(line).replaceAll('`', '‘').replaceAll('&', '&amp;');
  return text.replace(/\S+/g, quoteWord);
}

function plainText(text: string): object {
  return { type: 'plain_text', text: withoutBrackets(text), emoji: false };
}

/** Slack shows the blocks. Its notifications, and services that know no blocks, show `text`. */
export function toSlackMessage({ title, lines, url }: AlertMessage): object {
  const link = `<${url.replaceAll('&', '&amp;')}|Open in Nixie>`;
  return {
    text: [...[title, ...lines].map(toMarkdown), link].join('\n'),
    blocks: [
      { type: title.length > MAX_HEADER_LENGTH ? 'section' : 'header', text: plainText(title) },
      ...lines.map((line) => ({ type: 'section', text: plainText(line) })),
      { type: 'section', text: { type: 'mrkdwn', text: link, verbatim: true } },
    ],
    unfurl_links: false,
  };
}
