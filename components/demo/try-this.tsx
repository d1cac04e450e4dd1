import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { correctManyHref, deadLettersHref } from '@/components/links/dead-letters';
import { credentialsHref } from '@/components/links/destinations';
import { Kbd } from '@/components/ui/kbd';
import { Link } from '@/components/ui/link';
import { RENEWED_PARTNER_CREDENTIAL } from '@/domain/setup/demo';

const STEPS = [
  {
    title: 'Replay an outage',
    href: '/',
    how: (
      <>
        Open the largest group. Press <Kbd>a</Kbd> to claim it and <Kbd>r</Kbd> to replay it. Break
        Fulfilment on the way: the batch pauses itself. Mend it, lower the rate and resume.
      </>
    ),
  },
  {
    title: 'Correct a whole deploy',
    href: correctManyHref({ q: 'state:open destination:billing' }),
    how: 'In the example, turn "amount": "19.99" into "amount_minor": 1999. Run it dry, apply it and replay.',
  },
  {
    title: 'Correct a refund',
    href: deadLettersHref('state:open destination:ledger'),
    how: 'Change its cost centre to CC-4420 and request a replay.',
  },
  {
    title: 'Approve as Sample Owner',
    href: '/approvals',
    how: 'Sign out to become someone else. A corrected refund is already waiting, with its diff and a warning.',
  },
  {
    title: 'Renew a token as Sample Admin',
    href: credentialsHref('partner-api'),
    how: `Set the authorization header to “${RENEWED_PARTNER_CREDENTIAL}” and send a test. Discard the stale sign-in codes, then replay the other 401s.`,
  },
  {
    title: 'Watch a rule heal the nightly 429s',
    href: '/rules',
    how: 'It has replayed the first of tonight’s, and Triage says when it will take the rest.',
  },
  {
    title: 'Review as Sample Auditor',
    href: '/audit',
    how: 'See who looked, corrected, asked and approved.',
  },
];

export function TryThis(): ReactNode {
  return (
    <ol className="flex flex-col gap-3 p-3">
      {STEPS.map(({ title, href, how }, index) => (
        <li key={href} className="flex gap-2.5">
          <span
            aria-hidden
            className="flex size-5 shrink-0 items-center justify-center rounded-full bg-hover text-xs text-ink-muted"
          >
            {index + 1}
          </span>
          <div>
            <Popover.Close asChild>
              <Link href={href} className="link font-medium">
                {title}
              </Link>
            </Popover.Close>
            <p className="text-ink-muted">{how}</p>
          </div>
        </li>
      ))}
    </ol>
  );
}
