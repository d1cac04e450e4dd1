import { z } from 'zod';
import { MAX_REQUEST_BYTES } from '@/domain/common/limits';
import { copy, takeCopySchema } from '@/domain/events/copy';
import {
  listDeadLettersSchema,
  readBodySchema,
  revealSchema,
  suggestFieldsSchema,
  summariseSchema,
} from '@/domain/events/dead-letter-input';
import { deadLetterPage, deadLetterSummary, reportResult, revealed } from '@/domain/events/replies';
import { suggestedFields } from '@/domain/queries/replies';
import { reportsShape } from '@/domain/setup/request-shapes';
import { noteSchema } from '@/domain/triage/group-input';
import { deadLetterDetail } from '@/domain/triage/replies';
import { searchResults, searchSchema } from '@/domain/triage/search';
import { reportDeadLetters, requireReporter } from '@/server/services/ingest/reports/report';
import { takeCopy } from '@/server/services/insight/dead-letters/copy';
import { getDeadLetter } from '@/server/services/insight/dead-letters/get';
import { listDeadLetters } from '@/server/services/insight/dead-letters/list';
import { noteDeadLetter } from '@/server/services/insight/dead-letters/note';
import { readBody } from '@/server/services/insight/dead-letters/read-body';
import { revealDeadLetter } from '@/server/services/insight/dead-letters/reveal';
import { search } from '@/server/services/insight/search/search';
import { suggestFields } from '@/server/services/lifecycle/search/suggest-fields';
import { summariseDeadLetters } from '@/server/services/lifecycle/search/summarise';
import { replyWithBody } from './body-reply';
import { route, tagged } from './route';

export const deadLetterRoutes = tagged('Dead letters', {
  reportDeadLetters: route('POST /dead-letters', {
    summary: 'Report failures',
    description:
      'Takes one report, or an array of up to 1,000, and stores all or none. The reply follows the commit, so the call is safe to repeat. It gives each report’s `id` and `status` in order, with 201 if any opened a dead letter and 200 if not. A request may be up to 64 MiB, and each body up to 25 MiB.',
    keywords: 'ingest create add send error',
    access: ['operate', 'scope:report'],
    body: reportsShape,
    example: {
      destination: 'billing',
      event: { source: 'shop', id: 'evt_1', type: 'invoice.paid', body: { total: 19.9 } },
      failure: { status: 503, message: 'upstream timed out', attempts: 8 },
    },
    maxBytes: MAX_REQUEST_BYTES,
    status: [201, 200],
    guard: requireReporter,
    repeatable: true,
    reply: z.object({ items: reportResult.array() }),
    handle: async ({ ctx, actor, bytes, c }) => {
      const stored = await reportDeadLetters(ctx, actor, bytes);
      if (!stored.items.some(({ status }) => status === 'created')) c.status(200);
      return stored;
    },
  }),
  listDeadLetters: route('GET /dead-letters', {
    summary: 'List or search dead letters',
    description:
      'Returns the items that match `q`, without their bodies. It includes every state unless `q` names one.',
    keywords: 'dlq dead letter queue message failure failed job find',
    access: ['view', 'scope:replay'],
    query: listDeadLettersSchema,
    example: { q: 'state:open' },
    reply: deadLetterPage,
    handle: ({ ctx, actor, query }) => listDeadLetters(ctx, actor, query),
  }),
  summariseDeadLetters: route('GET /dead-letters/summary', {
    summary: 'Count the dead letters that match',
    description:
      'Returns the total, and counts by facet. A count that has to scan items stops at 10,000 and says `capped`.',
    keywords: 'total facet',
    access: ['view', 'scope:replay'],
    query: summariseSchema,
    reply: deadLetterSummary,
    handle: ({ ctx, actor, query }) => summariseDeadLetters(ctx, actor, query),
  }),
  suggestFields: route('GET /dead-letters/fields', {
    summary: 'List the fields that a query can name',
    description:
      'From a sample of the dead letters that match and whose payloads the caller may read, the most common first.',
    access: 'view',
    query: suggestFieldsSchema,
    reply: suggestedFields,
    handle: ({ ctx, actor, query }) => suggestFields(ctx, actor, query),
  }),
  getDeadLetter: route('GET /dead-letters/:id', {
    summary: 'Read a dead letter',
    description:
      'Returns why delivery stopped, the next step, the headers, revisions and timeline, and in `can` what you may do.',
    keywords: 'message inspect',
    access: 'view',
    reply: deadLetterDetail,
    handle: ({ ctx, actor, params }) => getDeadLetter(ctx, actor, params.id),
  }),
  search: route('GET /search', {
    summary: 'Search everything',
    description:
      'Finds dead letters, received events, groups, batches, destinations and rules, at most five of each kind.',
    access: 'view',
    query: searchSchema,
    example: { text: 'evt_1' },
    reply: searchResults,
    handle: ({ ctx, actor, query }) => search(ctx, actor, query),
  }),
  readDeadLetterBody: route('GET /dead-letters/:id/body', {
    summary: 'Download a dead letter’s body',
    description:
      'Returns the stored bytes, with hidden values masked unless you have revealed them. The header `Nixie-Masked` says whether any is hidden, `Nixie-Size` gives the whole length, and `Nixie-Kind` says whether the whole is `json`, `text`, `binary` or `empty`. With `decoded`, `Nixie-Packing` lists the encodings that were removed, and `Nixie-Undecoded` says why decoding stopped, if it did.',
    keywords: 'payload',
    access: 'operate',
    query: readBodySchema,
    produces: ['application/octet-stream'],
    handle: async ({ ctx, actor, params, query, c }) =>
      replyWithBody(c, await readBody(ctx, actor, params.id, query)),
  }),
  revealDeadLetter: route('POST /dead-letters/:id/reveal', {
    summary: 'Reveal a dead letter’s hidden values',
    description: 'Shows them to you alone for 10 minutes. It is recorded in the audit trail.',
    keywords: 'unmask pii',
    access: 'operate',
    body: revealSchema,
    example: { reason: 'Checking the card for a support request' },
    reply: revealed,
    handle: ({ ctx, actor, params, body }) => revealDeadLetter(ctx, actor, params.id, body),
  }),
  copyDeadLetter: route('POST /dead-letters/:id/copies', {
    summary: 'Take a copy of a dead letter, to send yourself',
    description:
      'Returns the headers and bytes that a replay would send, without the destination’s secrets, and records that in the audit trail. If the item has hidden values, reveal them first or set `masked`; otherwise the reply is a 409.',
    keywords: 'debug local curl',
    access: 'operate',
    body: takeCopySchema,
    example: { to: 'http://localhost:8080/hook', masked: true },
    keepsNoReply: true,
    reply: copy,
    handle: ({ ctx, actor, params, body }) => takeCopy(ctx, actor, params.id, body),
  }),
  noteDeadLetter: route('POST /dead-letters/:id/notes', {
    summary: 'Add a note to a dead letter',
    description: 'The note appears in the item’s timeline.',
    keywords: 'comment',
    access: 'operate',
    body: noteSchema,
    example: { text: 'Billing is looking into this' },
    status: 201,
    reply: deadLetterDetail,
    handle: ({ ctx, actor, params, body }) => noteDeadLetter(ctx, actor, params.id, body),
  }),
});
