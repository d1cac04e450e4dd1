'use client';

import { Download } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { apiUrl } from '@/components/api/client';
import {
  bodyPath,
  EDITABLE_BYTES,
  useBody,
  useDeadLetter,
  type Body,
  type BodyVersion,
} from '@/components/queries/dead-letter';
import { LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { ExactText } from '@/components/ui/exact-text';
import { Loaded } from '@/components/ui/states';
import { formatBytes } from '@/domain/common/format';
import { prettyJson } from '@/domain/payloads/body';
import { writeHeaders } from '@/domain/payloads/header-text';
import { unfoldJson } from '@/domain/payloads/unfold';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { TextDiff } from './text-diff';

/** JSON is compared laid out, unless layout is all that differs. */
function layOut(before: string, after: string): { before: string; after: string } {
  const pretty = { before: prettyJson(before), after: prettyJson(after) };
  const alike = (pretty.before === before) === (pretty.after === after);
  if (pretty.before === pretty.after || !alike) return { before, after };
  const unfolded = { before: unfoldJson(pretty.before), after: unfoldJson(pretty.after) };
  return unfolded.before === unfolded.after ? pretty : unfolded;
}

export function BodyDiff({ before, after }: { before: string; after: string }): ReactNode {
  const texts = useMemo(() => layOut(before, after), [before, after]);
  return <TextDiff label="Changes to the body" {...texts} />;
}

interface VersionsProps {
  item: DeadLetterDetail;
  from: BodyVersion;
  to: BodyVersion;
}

function Bodies({
  item,
  from,
  to,
  before,
  after,
}: VersionsProps & { before: Body; after: Body }): ReactNode {
  const download = (version: BodyVersion, label: string): ReactNode => (
    <LinkButton size="sm" icon={Download} download href={apiUrl(bodyPath(item.id), version)}>
      {label}
    </LinkButton>
  );
  if (before.text === null || after.text === null || before.cut || after.cut) {
    return (
      <Callout
        action={
          <>
            {download(from, 'Before')}
            {download(to, 'After')}
          </>
        }
      >
        {before.cut || after.cut
          ? 'Too large to compare here'
          : 'A binary body cannot be compared here'}
        : {formatBytes(before.sizeBytes)} before, {formatBytes(after.sizeBytes)} after.
      </Callout>
    );
  }
  const same = before.text === after.text;
  const masked = before.masked || after.masked;
  return (
    <>
      {!same && <BodyDiff before={before.text} after={after.text} />}
      {same && !masked && (
        <p className="text-ink-faint">
          {after.packing.length > 0 ? 'The decoded payload' : 'The body'} is the same.
        </p>
      )}
      {masked && (
        <p className="text-xs text-ink-faint">
          {same && 'No visible value changed. '}Reveal the payload to compare hidden values.
        </p>
      )}
    </>
  );
}

/** How two of an item's bodies differ. */
export function VersionDiff(props: VersionsProps): ReactNode {
  const older = useBody(props.item, props.from, EDITABLE_BYTES);
  const newer = useBody(props.item, props.to, EDITABLE_BYTES);
  return (
    <Loaded query={older} rows={2}>
      {(before) => (
        <Loaded query={newer} rows={2}>
          {(after) => <Bodies {...props} before={before} after={after} />}
        </Loaded>
      )}
    </Loaded>
  );
}

/** How body and headers differ between two revisions of an item that is already loaded. */
export function Changes({
  item,
  from,
  to,
}: {
  item: DeadLetterDetail;
  from: number;
  to: number;
}): ReactNode {
  if (item.payload.access === 'denied') {
    return <p className="text-ink-faint">Your role does not show payloads, or changes to them.</p>;
  }
  const [before = '', after = ''] = [from, to].map((number) =>
    writeHeaders(item.revisions.find(({ revision }) => revision === number)?.headers ?? []),
  );
  const between = item.revisions.filter(({ revision }) => revision > from && revision <= to);
  const hiddenChanges = [...new Set(between.flatMap((revision) => revision.hiddenChanges ?? []))];
  return (
    <div className="flex min-w-0 flex-col gap-2">
      {hiddenChanges.length > 0 && (
        <Callout tone="warning">
          Hidden values were changed at{' '}
          <span className="font-mono break-all">
            <ExactText>
              {hiddenChanges.map((path) => path || 'the whole body').join(', ')}
            </ExactText>
          </span>
        </Callout>
      )}
      <VersionDiff item={item} from={{ revision: from }} to={{ revision: to }} />
      {before !== after && (
        <TextDiff label="Changes to the headers" before={before} after={after} />
      )}
    </div>
  );
}

/** The same, loading the item by its id. */
export function RevisionDiff({
  deadLetterId,
  from,
  to,
}: {
  deadLetterId: string;
  from: number;
  to: number;
}): ReactNode {
  return (
    <Loaded query={useDeadLetter(deadLetterId)} rows={2}>
      {(item) => <Changes item={item} from={from} to={to} />}
    </Loaded>
  );
}
