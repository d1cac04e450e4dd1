import type { Sql, TransactionSql } from 'postgres';

const BYTEA = 17;
/** PostgreSQL works out such a parameter's type from the statement, as it does for one with none. */
const UNKNOWN = 705;

type Session = Sql | TransactionSql;

/**
 * The driver asks the server for a statement's parameter types before it sends their values, unless
 * each names its own. Naming them halves the round trips, and needs no prepared statement.
 */
export function inOneRoundTrip<Client extends Session>(client: Client): Client {
  function unsafe(text: string, values: unknown[] = []): unknown {
    const typed = values.map((value) =>
      client.typed(value, value instanceof Uint8Array ? BYTEA : UNKNOWN),
    );
    return client.unsafe(text, typed);
  }

  return new Proxy(client, {
    get(target, name) {
      if (name === 'unsafe') return unsafe;
      const member: unknown = Reflect.get(target, name);
      if (name !== 'begin' && name !== 'savepoint') return member;
      const open = member as (run: (inner: Session) => unknown) => unknown;
      return (run: (inner: Session) => unknown) => open((inner) => run(inOneRoundTrip(inner)));
    },
  });
}
