'use client';

import { Eraser } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { Callout } from '@/components/ui/callout';
import { Section } from '@/components/ui/section';
import { canAnywhere } from '@/domain/access/abilities';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { DecisionButton, HoldButton } from './decision-button';
import { SharedEventNote } from './gone-notice';
import { HoldFacts } from './hold-facts';

/** Left out for those who are no admin, unless there is a hold that they should know of. */
export function ItemRetention({ item }: { item: DeadLetterDetail }): ReactNode {
  const { id, can, legalHold, destinationLegalHold, sharedEventKey } = item;
  if (!canAnywhere(useMe(), 'configure') && !legalHold && !destinationLegalHold) return null;
  const path = `/dead-letters/${id}`;
  return (
    <Section title="Retention">
      {destinationLegalHold && (
        <HoldFacts hold={destinationLegalHold} label="Its destination is on legal hold" />
      )}
      {legalHold && <HoldFacts hold={legalHold} />}
      <div className="flex flex-wrap gap-1.5">
        <HoldButton
          path={path}
          name={`dead letter ${id}`}
          hold={legalHold}
          permission={can.legalHold}
        />
        <DecisionButton
          danger
          path={`${path}/erase`}
          icon={Eraser}
          permission={can.erase}
          label="Erase"
          title={`Erase dead letter ${id}`}
          description="Its body, revisions, conflicts, headers, error text and search words are removed. It can then be neither restored nor replayed. Its reference, hashes and history stay."
          confirm="Erase for good"
        >
          {sharedEventKey && (
            <Callout tone="warning">
              <SharedEventNote eventKey={sharedEventKey} />
            </Callout>
          )}
        </DecisionButton>
      </div>
    </Section>
  );
}
