import type { CollectorSample, SampledGroup, SampledMessage } from '@/domain/brokers/sample';
import { describeSample } from '@/domain/brokers/sample-words';
import { CATEGORY_TEXT } from '@/domain/causes/category';
import { formatNumber } from '@/domain/common/format';
import { oneLine } from '../client/output';
import { indent } from './text';

const MESSAGES_SHOWN = 2;
const BODY_LENGTH = 160;

function formatMessage({ id, type, origin, body, unread }: SampledMessage): string {
  const facts = [
    `id ${id ?? '(none)'}`,
    `type ${type ?? '(none)'}`,
    `origin ${origin ?? '(unknown)'}`,
  ];
  const lines = [
    body === null ? '(not text)' : oneLine(body, BODY_LENGTH),
    ...(unread.length > 0 ? [`! The mapping finds no usable ${unread.join(', ')}`] : []),
  ];
  return `${oneLine(facts.join(', '))}\n${indent(lines.join('\n'))}`;
}

function formatGroup({
  title,
  category,
  destination,
  isPlaceholder,
  messages,
}: SampledGroup): string {
  const where = `${destination}${isPlaceholder ? ' (a placeholder)' : ''}`;
  const heading = `${formatNumber(messages.length)} × ${title} · ${CATEGORY_TEXT[category].label} · ${where}`;
  return `${oneLine(heading)}\n${indent(messages.slice(0, MESSAGES_SHOWN).map(formatMessage).join('\n'))}`;
}

export function formatSample(sample: CollectorSample): string {
  const parts = [
    ...sample.notes.map((note) => `! ${oneLine(note)}`),
    ...sample.groups.map(formatGroup),
  ];
  return [`Sample: ${describeSample(sample)}`, ...parts.map(indent)].join('\n');
}
