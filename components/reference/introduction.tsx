import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import type { ApiDescription } from '@/domain/common/openapi';
import { Fields } from './fields';
import { Paragraphs, Prose } from './prose';

const REPLAY_STEPS = {
  createDestination: 'Add a destination',
  reportDeadLetters: 'Report a failure',
  listDeadLetters: 'List dead letters',
  draftBatch: 'Draft a replay',
  submitBatch: 'Submit it',
  getBatch: 'Follow its progress',
};

interface IntroductionProps {
  description: ApiDescription;
  onShow: (operationId: string) => void;
}

export function Introduction({ description, onShow }: IntroductionProps): ReactNode {
  const named = description.components.schemas;
  return (
    <div className="flex max-w-3xl flex-col gap-3 text-ink-muted">
      <p>
        The console uses this same API. To run the samples, make a{' '}
        <Link href="/settings/tokens" className="link">
          token
        </Link>
        <Prose text=" and put it in the shell variable `NIXIE_TOKEN`." />
      </p>
      <ol aria-label="From a failure to a replay" className="flex flex-wrap gap-1.5">
        {Object.entries(REPLAY_STEPS).map(([name, label], n) => (
          <li key={name}>
            <button
              type="button"
              onClick={() => onShow(name)}
              className="rounded-md border px-2.5 py-1 text-ink hover:bg-hover"
            >
              <span className="mr-1.5 text-ink-faint">{n + 1}</span>
              {label}
            </button>
          </li>
        ))}
      </ol>
      <details>
        <summary className="w-fit py-0.5 text-accent">Conventions, lists and errors</summary>
        <div className="flex flex-col gap-1.5 pt-1.5">
          <Paragraphs text={description.info.description} />
          <p className="pt-1.5 font-medium text-ink">The fields of an error</p>
          <div className="text-ink">
            <Fields schema={named.ProblemBody ?? {}} named={named} side="reply" />
          </div>
        </div>
      </details>
    </div>
  );
}
