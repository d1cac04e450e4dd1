import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

/** Pages are made for each request and load their own data, so fetching one ahead gains nothing. */
export function Link(props: Omit<ComponentProps<typeof NextLink>, 'prefetch'>): ReactNode {
  return <NextLink {...props} prefetch={false} />;
}
