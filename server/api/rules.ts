import { optionalReasonSchema, rejectSchema } from '@/domain/batches/requests';
import { lookBack as lookBackReply, rule, ruleList, ruleSwitch } from '@/domain/rules/replies';
import {
  approveRuleSchema,
  createRuleSchema,
  listRulesSchema,
  lookBackSchema,
  updateRuleSchema,
} from '@/domain/rules/rule';
import {
  approveRule,
  disableRule,
  enableRule,
  rejectRule,
  removeRule,
  switchAllRules,
} from '@/server/services/batches/rules/control';
import { lookBack } from '@/server/services/batches/rules/look-back';
import { createRule, updateRule } from '@/server/services/batches/rules/save';
import { getRule, listRules } from '@/server/services/batches/rules/view';
import { route, tagged } from './route';

const TERMS = { destination: 'billing', q: 'status:429', action: 'replay' };

export const ruleRoutes = tagged('Rules', {
  createRule: route('POST /rules', {
    summary: 'Add a rule that replays or discards automatically',
    description:
      'A rule retries or discards what matches its query, with no person involved. It is active at once, unless it needs approval. It also takes matching items that are open now.',
    keywords: 'auto policy',
    access: 'operate',
    body: createRuleSchema,
    example: {
      slug: 'nightly-429',
      ...TERMS,
      reason: 'Billing sheds load during its nightly close',
    },
    status: 201,
    reply: rule,
    handle: ({ ctx, actor, body, bytes }) => createRule(ctx, actor, body, { request: bytes }),
  }),
  previewRule: route('POST /rules/preview', {
    summary: 'Preview what a rule would have done',
    description:
      'Looks back over the last 7 days, and changes nothing. If `slug` names a rule, the fields that you leave out are taken from it.',
    access: 'operate',
    body: lookBackSchema,
    example: TERMS,
    repeatable: true,
    reply: lookBackReply,
    handle: ({ ctx, actor, body, bytes }) => lookBack(ctx, actor, body, bytes),
  }),
  listRules: route('GET /rules', {
    summary: 'List rules',
    access: 'view',
    query: listRulesSchema,
    reply: ruleList,
    handle: ({ ctx, actor, query }) => listRules(ctx, actor, query),
  }),
  getRule: route('GET /rules/:slug', {
    summary: 'Read a rule',
    access: 'view',
    reply: rule,
    handle: ({ ctx, actor, params }) => getRule(ctx, actor, params.slug),
  }),
  updateRule: route('PATCH /rules/:slug', {
    summary: 'Change a rule',
    description:
      'You become its author. Its approval and its unfinished batch are voided. A null `patch` removes its correction.',
    access: 'operate',
    body: updateRuleSchema,
    example: { maxPerDay: 2000 },
    reply: rule,
    handle: ({ ctx, actor, params, body, bytes }) =>
      updateRule(ctx, actor, params.slug, body, { request: bytes }),
  }),
  removeRule: route('DELETE /rules/:slug', {
    summary: 'Remove a rule',
    access: 'operate',
    status: 204,
    handle: ({ ctx, actor, params }) => removeRule(ctx, actor, params.slug, {}),
  }),
  enableRule: route('POST /rules/:slug/enable', {
    summary: 'Turn a rule on',
    access: 'operate',
    body: optionalReasonSchema,
    reply: rule,
    handle: ({ ctx, actor, params, body }) => enableRule(ctx, actor, params.slug, body),
  }),
  disableRule: route('POST /rules/:slug/disable', {
    summary: 'Turn a rule off',
    description: 'Its unfinished batch is voided.',
    access: 'operate',
    body: optionalReasonSchema,
    reply: rule,
    handle: ({ ctx, actor, params, body }) => disableRule(ctx, actor, params.slug, body),
  }),
  approveRule: route('POST /rules/:slug/approve', {
    summary: 'Approve a rule',
    description:
      'Nobody approves their own rule. `termsHash` binds the approval to the terms that were read.',
    access: 'approve',
    body: approveRuleSchema,
    reply: rule,
    handle: ({ ctx, actor, params, body }) => approveRule(ctx, actor, params.slug, body),
  }),
  rejectRule: route('POST /rules/:slug/reject', {
    summary: 'Reject a rule',
    description: 'It is turned off, and loses any approval that it had.',
    access: 'approve',
    body: rejectSchema,
    reply: rule,
    handle: ({ ctx, actor, params, body }) => rejectRule(ctx, actor, params.slug, body),
  }),
  stopRules: route('POST /rules/stop', {
    summary: 'Stop all rules',
    description:
      'Their unfinished batches are voided. Each rule keeps its own setting and approval.',
    access: 'operate:all',
    body: optionalReasonSchema,
    reply: ruleSwitch,
    handle: ({ ctx, actor, body }) => switchAllRules(ctx, actor, true, body),
  }),
  startRules: route('POST /rules/start', {
    summary: 'Let rules run again',
    access: 'operate:all',
    body: optionalReasonSchema,
    reply: ruleSwitch,
    handle: ({ ctx, actor, body }) => switchAllRules(ctx, actor, false, body),
  }),
});
