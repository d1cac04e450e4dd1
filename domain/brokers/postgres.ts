import { requiredText, slugSchema } from '../input';
import type { BrokerKind } from './kind';

export const POSTGRES: BrokerKind = {
  label: 'PostgreSQL table',
  removes: false,
  collecting: 'Collecting removes nothing: Nixie only reads the table, and never writes to it.',
  ports: { 'postgres:': 5432, 'postgresql:': 5432 },
  urlParameters: ['sslmode'],
  url: { label: 'Database URL', example: 'postgres://db.example.com:5432/shop' },
  queue: { label: 'Table', example: 'public.dead_letters' },
  options: {
    query: {
      label: 'Query',
      hint: 'In place of the table, where its columns have other names.',
      schema: requiredText(10_000),
      multiline: true,
    },
    destination: {
      label: 'Destination',
      hint: 'Where to replay rows that name none.',
      schema: slugSchema,
    },
  },
  credentials: { username: { label: 'User name' }, password: { label: 'Password' } },
  refuse: ({ queue, options }) =>
    queue || options.query ? null : { field: 'queue', message: 'Name the table, or give a query' },
  replay: null,
};
