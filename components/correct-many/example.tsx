import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { EditCheck } from '@/components/contract/edit-check';
import { ContractStanding } from '@/components/contract/violations';
import { BodyDiff } from '@/components/dead-letter/revision-diff';
import { deadLetterHref } from '@/components/links/dead-letters';
import type { Example } from '@/components/queries/correct-many';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { ExactText } from '@/components/ui/exact-text';
import { Link } from '@/components/ui/link';
import { ALLOWED, refused } from '@/domain/access/abilities';
import type { Problem } from '@/domain/common/problem';
import { writePatch } from '@/domain/payloads/patch-text';
import type { PatchOperation } from '@/domain/payloads/replies';
import { tryOnExample } from './step-rows';

interface PickerProps {
  example: Example | undefined;
  index: number;
  count: number;
  onPick: (index: number) => void;
}

export function ExamplePicker({ example, index, count, onPick }: PickerProps): ReactNode {
  const permission = count > 1 ? ALLOWED : refused('There is no other example.');
  const look = { size: 'sm', variant: 'ghost', permission } as const;
  return (
    <>
      {example && (
        <Link
          href={deadLetterHref(example.item.id)}
          className="max-w-56 min-w-6 truncate text-right font-mono text-xs leading-6 text-ink-muted hover:underline"
        >
          <ExactText>{example.item.event.id}</ExactText>
        </Link>
      )}
      <Button
        {...look}
        icon={ChevronLeft}
        aria-label="Previous example"
        onClick={() => onPick((index + count - 1) % count)}
      />
      <Button
        {...look}
        icon={ChevronRight}
        aria-label="Next example"
        onClick={() => onPick((index + 1) % count)}
      />
    </>
  );
}

function describeMisfit({ extras, message }: Problem): string {
  const [error] = extras.errors ?? [];
  const index = /^patch\[(\d+)\]/.exec(error?.field ?? '')?.[1];
  return error && index ? `Step ${Number(index) + 1}: ${error.message}.` : message;
}

interface ResultProps {
  example: Example;
  text: string;
  steps: PatchOperation[];
  showsDiff: boolean;
}

/** What the steps make of one example, and whether that meets the contract. */
export function ExampleResult({
  example: { item, body },
  text,
  steps,
  showsDiff,
}: ResultProps): ReactNode {
  if (steps.length === 0)
    return <ContractStanding check={item.contract} subject="As it is, this example" />;
  const { value: after, problem } = tryOnExample(text, body.masked, steps);
  if (problem) {
    return (
      <Callout tone="warning" title="This example would be left alone">
        {describeMisfit(problem)}
      </Callout>
    );
  }
  const edit = `{"baseRevision":${item.revision},"patch":${writePatch(steps)}}`;
  return (
    <>
      {showsDiff && after === text && (
        <p className="text-ink-faint">The steps change nothing in this example.</p>
      )}
      {showsDiff && after !== text && <BodyDiff before={text} after={after} />}
      <EditCheck item={item} edit={edit} subject="After the steps, this example" />
    </>
  );
}
