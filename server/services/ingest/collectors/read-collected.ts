import type { CollectorRow } from '@/db/schema';
import { locateQueue } from '@/domain/brokers/place';
import { readsMessages } from '@/domain/brokers/registry';
import { readMessage, type DeadMessage } from '@/domain/frameworks/read-message';
import { nameRealm } from '@/domain/frameworks/route';
import { withhold } from '@/domain/masking/withhold';

type Reader = Pick<CollectorRow, 'kind' | 'url' | 'queue' | 'options' | 'mapping'>;

/** Ids, types and origins are shown to everyone, so a mapping takes none from a header that is withheld. */
function readSafely<Message extends DeadMessage>(
  message: Message,
  { kind, url, mapping }: Reader,
): Message {
  const realm = nameRealm(kind, URL.canParse(url) ? new URL(url).pathname.slice(1) : '');
  const read = readMessage(message, mapping, realm);
  if (Object.keys(mapping).length === 0) return read;
  const { shown, withheld } = withhold(message.headers);
  if (withheld.length === 0) return read;
  const { id, type, origin } = readMessage({ ...message, headers: shown }, mapping, realm);
  return { ...read, id, type, origin };
}

/** A message with what its framework, its envelope and its collector's mapping say of it. */
export function readCollected<Message extends DeadMessage>(
  collector: Reader,
  message: Message,
): Message {
  const read = readSafely(message, collector);
  // A job is retried where it is, and a row goes where it or its collector says.
  if (!readsMessages(collector.kind)) return { ...read, origin: message.origin };
  const ownQueue = locateQueue(collector).queue;
  const comesBack = read.origin && 'queue' in read.origin && read.origin.queue === ownQueue;
  return comesBack ? { ...read, origin: message.origin } : read;
}
