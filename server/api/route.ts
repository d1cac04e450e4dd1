import type { z } from 'zod';
import type { Ability, Actor } from '@/domain/access/abilities';
import type { ServiceScope } from '@/domain/access/roles';
import type { Context } from '@/server/services/platform/context';
import type { Call } from './routes';

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
type Line = `${Method} /${string}`;
type Status = 200 | 201 | 202 | 204;

/**
 * One kind of caller. `public` needs no credentials, and `person` is anyone but a service token. An
 * ability is needed in the team that the request is about, or with `:all` in every team.
 */
export type Access = 'public' | 'person' | Ability | `${Ability}:all` | `scope:${ServiceScope}`;

type ParamNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never;

/** What a handler picks from. `query` and `body` are parsed when taken, and checked by the service. */
export interface RouteCall<Path = string> {
  ctx: Context;
  /** Not set on a public route. */
  actor: Actor;
  params: Record<ParamNames<Path>, string>;
  query: Record<string, string>;
  body: unknown;
  /** The body as it was sent, for a service that keeps the spelling of numbers. */
  bytes: Buffer;
  /** For headers, cookies and the socket. */
  c: Call;
}

interface Details {
  /** A few words in the imperative, with no full stop. */
  summary: string;
  description?: string;
  /** Other words that people search the reference with, and for which this route should come first. */
  keywords?: string;
  /** Who may call it: any one of these. The service enforces it, and may ask for more. */
  access: Access | Access[];
  /** The schemas that the service parses its input with. `openapi/fields` describes their fields. */
  query?: z.ZodType;
  body?: z.ZodType;
  /** A body or a query for the reference to show, where the required fields alone say too little. A `<name>` is for the reader to fill in. */
  example?: object;
  /** The limit on `body`; 4 MiB unless given. */
  maxBytes?: number;
  /** Runs before the body is read, so that refusing a large one costs nothing. */
  guard?: (actor: Actor) => void;
  /** Sets `actor` in place of the usual check, where the body may hold the credentials. */
  identify?: (c: Call, body: unknown) => Promise<void>;
  /** Acting twice does no harm, so a request that a crash cut short may reuse its `Idempotency-Key`. */
  repeatable?: boolean;
  /** Its reply is a whole body, which must not outlast a reveal, so it ignores an `Idempotency-Key`. */
  keepsNoReply?: boolean;
  demoOnly?: boolean;
}

type Handler<Path, Result> = (call: RouteCall<Path>) => Result | Promise<Result>;

/** What `handle` returns is sent as JSON. It must fit `reply` by type, and is not parsed. */
export interface JsonAnswer<Path, Reply extends z.ZodType> {
  /** 200 unless given. Of several, the first holds until the handler calls `c.status`. */
  status?: Exclude<Status, 204> | Exclude<Status, 204>[];
  reply: Reply;
  produces?: never;
  handle: Handler<Path, NoInfer<z.output<Reply>>>;
}

/** JSON, or a file in one of the media types of `produces` from a route that only reads, or nothing. */
type Answer<Path, Reply extends z.ZodType> =
  | JsonAnswer<Path, Reply>
  | { status?: 200; reply?: never; produces: string[]; handle: Handler<Path, Response> }
  | { status: 204; reply?: never; produces?: never; handle: Handler<Path, void> };

/**
 * To add a route, give it a line in a `tagged` group, and name a new group in `table.ts`:
 *
 *     export const teamRoutes = tagged('Teams', {
 *       updateTeam: route('PATCH /teams/:slug', {
 *         summary: 'Rename a team',
 *         access: 'configure:all',
 *         body: updateTeamSchema,
 *         reply: team,
 *         handle: ({ ctx, actor, params, body }) => updateTeam(ctx, actor, params.slug, body),
 *       }),
 *     });
 *
 * The key is the operation's name in OpenAPI, which generated clients keep for ever. Order does not
 * matter: `/a/export` is tried before `/a/:id`.
 */
interface Declared extends Details {
  line: Line;
  status?: Status | Status[];
  reply?: z.ZodType;
  produces?: string[];
  handle(call: RouteCall): unknown;
}

/** A row of the table. `path` is under `/api/v1`, with parameters as `:id`. */
export interface Route extends Omit<Declared, 'access' | 'status'> {
  name: string;
  tag: string;
  method: Method;
  path: string;
  access: Access[];
  statuses: Status[];
}

export function route<Path extends Line, Reply extends z.ZodType>(
  line: Path,
  details: Details & Answer<Path, Reply>,
): Declared {
  return { line, ...details };
}

/** The tag is the heading that these routes have in the reference. Groups may share one. */
export function tagged(tag: string, group: Record<string, Declared>): Route[] {
  return Object.entries(group).map(([name, { access, status = 200, ...declared }]) => {
    const [method, path] = declared.line.split(' ') as [Method, string];
    const statuses = [status].flat();
    return { ...declared, name, tag, method, path, access: [access].flat(), statuses };
  });
}
