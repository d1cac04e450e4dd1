import { person } from '@/domain/access/replies';
import { withExpected } from '@/domain/common/expected-input';
import { page } from '@/domain/common/reply-parts';
import { savedView } from '@/domain/queries/replies';
import { listViewsSchema, saveViewSchema } from '@/domain/queries/saved-view';
import {
  changeGroupSchema,
  listAssigneesSchema,
  listGroupsSchema,
  mergeGroupsSchema,
  noteSchema,
  splitGroupSchema,
  summariseGroupsSchema,
} from '@/domain/triage/group-input';
import { group, groupDetail, groupSample, groupSummary } from '@/domain/triage/group-replies';
import { listAssignees } from '@/server/services/insight/groups/assignees';
import { changeGroup } from '@/server/services/insight/groups/change';
import { getGroup } from '@/server/services/insight/groups/get';
import { listGroups } from '@/server/services/insight/groups/list';
import { mergeGroups, unmergeGroup } from '@/server/services/insight/groups/merge';
import { noteGroup } from '@/server/services/insight/groups/note';
import { sampleGroup } from '@/server/services/insight/groups/sample';
import { splitGroup } from '@/server/services/insight/groups/split';
import { summariseGroups } from '@/server/services/insight/groups/summarise';
import { listViews } from '@/server/services/insight/views/list';
import { removeView } from '@/server/services/insight/views/remove';
import { saveView } from '@/server/services/insight/views/save';
import { route, tagged } from './route';

export const groupRoutes = tagged('Groups', {
  listGroups: route('GET /groups', {
    summary: 'List groups of failures with the same cause',
    description:
      'A group holds the items with one destination, category and error. Those with the most open items come first. Add `-is:snoozed` to `q` to leave out snoozed groups.',
    keywords: 'triage incident',
    access: ['view', 'scope:replay'],
    query: listGroupsSchema,
    reply: page(group),
    handle: ({ ctx, actor, query }) => listGroups(ctx, actor, query),
  }),
  summariseGroups: route('GET /groups/summary', {
    summary: 'Add up the groups that have unfinished items',
    description:
      'Returns the counts of groups, open items and groups that are still arriving, with the largest group and the destinations that are failing.',
    access: 'view',
    query: summariseGroupsSchema,
    reply: groupSummary,
    handle: ({ ctx, actor, query }) => summariseGroups(ctx, actor, query),
  }),
  getGroup: route('GET /groups/:id', {
    summary: 'Read a group',
    description: 'Returns its spread, fingerprint and notes, and the destination’s last success.',
    access: 'view',
    reply: groupDetail,
    handle: ({ ctx, actor, params }) => getGroup(ctx, actor, params.id),
  }),
  changeGroup: route('PATCH /groups/:id', {
    summary: 'Assign, link or snooze a group, or set its category',
    description: 'Changes only the fields that you name.',
    keywords: 'mute runbook ticket',
    access: 'operate',
    body: withExpected(changeGroupSchema),
    example: { assignee: 'me' },
    reply: groupDetail,
    handle: ({ ctx, actor, params, body }) => changeGroup(ctx, actor, params.id, body),
  }),
  sampleGroup: route('GET /groups/:id/sample', {
    summary: 'Find what a group’s items have in common, and what varies among them',
    description:
      'Anyone sees what varies among its latest errors. What their payloads have in common needs the operator role.',
    access: 'view',
    reply: groupSample,
    handle: ({ ctx, actor, params }) => sampleGroup(ctx, actor, params.id),
  }),
  mergeGroups: route('POST /groups/:id/merges', {
    summary: 'Merge another group into this one',
    access: 'operate',
    body: mergeGroupsSchema,
    reply: groupDetail,
    handle: ({ ctx, actor, params, body }) => mergeGroups(ctx, actor, params.id, body),
  }),
  unmergeGroup: route('DELETE /groups/:id/merges/:mergedId', {
    summary: 'Undo a merge',
    access: 'operate',
    reply: groupDetail,
    handle: ({ ctx, actor, params }) => unmergeGroup(ctx, actor, params.id, params.mergedId),
  }),
  splitGroup: route('POST /groups/:id/splits', {
    summary: 'Split a group by a field',
    access: 'operate',
    body: splitGroupSchema,
    example: { field: 'type' },
    reply: groupDetail,
    handle: ({ ctx, actor, params, body }) => splitGroup(ctx, actor, params.id, body),
  }),
  listAssignees: route('GET /groups/:id/assignees', {
    summary: 'List who a group can be assigned to',
    access: 'operate',
    query: listAssigneesSchema,
    reply: page(person),
    handle: ({ ctx, actor, params, query }) => listAssignees(ctx, actor, params.id, query),
  }),
  noteGroup: route('POST /groups/:id/notes', {
    summary: 'Add a note to a group',
    keywords: 'comment',
    access: 'operate',
    body: noteSchema,
    example: { text: 'Billing is looking into this' },
    status: 201,
    reply: groupDetail,
    handle: ({ ctx, actor, params, body }) => noteGroup(ctx, actor, params.id, body),
  }),
});

export const viewRoutes = tagged('Saved views', {
  listViews: route('GET /views', {
    summary: 'List saved views',
    access: 'view',
    query: listViewsSchema,
    reply: page(savedView),
    handle: ({ ctx, actor, query }) => listViews(ctx, actor, query),
  }),
  saveView: route('POST /views', {
    summary: 'Save a view',
    description: 'Sharing it with a team needs the operator role there.',
    access: 'view',
    body: saveViewSchema,
    example: { name: 'Open at billing', q: 'destination:billing state:open' },
    status: 201,
    reply: savedView,
    handle: ({ ctx, actor, body }) => saveView(ctx, actor, body),
  }),
  removeView: route('DELETE /views/:id', {
    summary: 'Remove a saved view',
    access: 'person',
    status: 204,
    handle: ({ ctx, actor, params }) => removeView(ctx, actor, params.id),
  }),
});
