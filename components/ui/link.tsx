'use client';

import NextLink from 'next/link';
import { useEffect, useState, type ComponentProps, type ReactNode } from 'react';
import { prefetchPageData } from '@/components/api/page-data';

/** A pointer or a key that only passes over a link fetches nothing. */
const INTENT_MS = 80;

type LinkProps = Omit<ComponentProps<typeof NextLink>, 'prefetch' | 'href'> & { href: string };

/** Fetches its page's script and data once the pointer or the focus rests on it. */
export function Link(props: LinkProps): ReactNode {
  const { href } = props;
  const [isPointedAt, setPointedAt] = useState(false);
  const [isWanted, setWanted] = useState(false);

  useEffect(() => {
    if (!isPointedAt) return;
    const timer = setTimeout(() => {
      const { origin, pathname, search } = new URL(href, location.href);
      if (origin !== location.origin || pathname + search === location.pathname + location.search)
        return;
      setWanted(true);
      void prefetchPageData(href);
    }, INTENT_MS);
    return () => clearTimeout(timer);
  }, [href, isPointedAt]);

  // In the capture phase, which leaves the usual handlers to the caller.
  return (
    <NextLink
      {...props}
      prefetch={isWanted}
      onPointerMoveCapture={() => setPointedAt(true)}
      onPointerOutCapture={() => setPointedAt(false)}
      onFocusCapture={() => setPointedAt(true)}
      onBlurCapture={() => setPointedAt(false)}
      onClickCapture={() => setPointedAt(false)}
    />
  );
}
