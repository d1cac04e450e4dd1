import { Download, Eye, EyeOff, Lock, Terminal } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { apiUrl } from '@/components/api/client';
import {
  fetchBodyAt,
  PREVIEW_BYTES,
  toBodyHolder,
  useBodyOf,
  type Body,
  type BodyHolder,
} from '@/components/queries/dead-letter';
import { GoneNotice } from '@/components/retention/gone-notice';
import { Button, LinkButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { CopyButton } from '@/components/ui/copy-button';
import { ExactText } from '@/components/ui/exact-text';
import { onDemand } from '@/components/ui/on-demand';
import { Card, Section } from '@/components/ui/section';
import { Loaded } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { Time } from '@/components/ui/time';
import { formatBytes } from '@/domain/common/format';
import { prettyJson, prettyJsonStart } from '@/domain/payloads/body';
import { sayPacking, UNDECODED_TEXT } from '@/domain/payloads/packing';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { ColouredJson, toHexDump } from './body-text';
import { Reveal } from './reveal';

const SendCopyDialog = onDemand(async () => (await import('./send-copy')).SendCopyDialog);

type View = 'Pretty' | 'Raw' | 'Hex';
const VIEWS: Record<Body['kind'], [View, ...View[]]> = {
  json: ['Pretty', 'Raw', 'Hex'],
  text: ['Raw', 'Hex'],
  binary: ['Hex'],
  empty: ['Raw'],
};
const KIND_TEXT = { json: 'JSON', text: 'Text', binary: 'Binary', empty: 'Empty' };

function draw({ bytes, text, cut }: Body, view: View): ReactNode {
  if (bytes.length === 0)
    return <span className="font-sans text-ink-faint">The body is empty.</span>;
  if (view === 'Hex' || text === null) return toHexDump(bytes);
  if (view === 'Raw') return <ExactText>{text}</ExactText>;
  const { pretty, rest } = cut ? prettyJsonStart(text) : { pretty: prettyJson(text), rest: '' };
  return (
    <>
      <ColouredJson text={pretty} />
      <ExactText>{rest}</ExactText>
    </>
  );
}

function BodyCard({ holder, body }: { holder: BodyHolder; body: Body }): ReactNode {
  const { revision } = holder;
  const path = `${holder.path}/body`;
  const isPacked = body.packing.length > 0;
  // The bytes of decoded text are not those of the message.
  const views = VIEWS[body.kind].filter((one) => one !== 'Hex' || !isPacked || body.text === null);
  const [chosen, setChosen] = useState<View>();
  const view = chosen && views.includes(chosen) ? chosen : VIEWS[body.kind][0];
  const content = useMemo(() => draw(body, view), [body, view]);

  async function wholeText(): Promise<string> {
    const { text } = body.cut ? await fetchBodyAt(path, { revision }) : body;
    if (text === null) throw new Error('A binary body cannot be copied as text.');
    return text;
  }

  return (
    <Card flush>
      <div className="flex items-center gap-1 border-b p-1.5">
        <Segmented
          label="View"
          value={view}
          onChange={setChosen}
          options={views.map((value) => ({ value, label: value }))}
        />
        <span className="ml-auto truncate pr-1 text-xs text-ink-faint">
          {body.masked ? 'Masked' : `${KIND_TEXT[body.kind]} · ${formatBytes(body.sizeBytes)}`}
        </span>
        {body.text !== null && (
          <CopyButton
            value={wholeText}
            label={body.masked ? 'Copy the masked body' : 'Copy the body'}
          />
        )}
        <LinkButton
          size="sm"
          variant="ghost"
          icon={Download}
          download
          href={apiUrl(path, { revision, decoded: isPacked ? 'true' : undefined })}
          aria-label={body.masked ? 'Download the masked body' : 'Download the body'}
        />
      </div>
      {isPacked && (
        <p className="flex flex-wrap justify-between gap-x-4 border-b px-3 py-1.5 text-xs text-ink-muted">
          Decoded from {sayPacking(body.packing)}. A replay sends it packed.
          {holder.payload.access !== 'masked' && (
            <a download href={apiUrl(path, { revision })} className="text-accent hover:underline">
              Download as stored
            </a>
          )}
        </p>
      )}
      {body.undecoded && (
        <p className="border-b bg-warning/5 px-3 py-1.5 text-xs text-warning">
          Not decoded. {UNDECODED_TEXT[body.undecoded]}
        </p>
      )}
      {body.cut && (
        <p className="border-b bg-warning/5 px-3 py-1.5 text-xs text-warning">
          Preview: the first {formatBytes(body.bytes.length)} of {formatBytes(body.sizeBytes)}.
          Download it to see the rest.
        </p>
      )}
      <pre
        role="group"
        aria-label="Body content"
        tabIndex={0}
        className={`max-h-112 overflow-auto bg-sunken p-3 font-mono text-xs leading-5 -outline-offset-2 ${view === 'Hex' ? '' : 'break-all whitespace-pre-wrap'}`}
      >
        {content}
      </pre>
    </Card>
  );
}

export function ReadableBody({ holder }: { holder: BodyHolder }): ReactNode {
  const { revision, payload } = holder;
  return (
    <>
      {payload.access === 'masked' && (
        <Callout icon={EyeOff} action={<Reveal holder={holder} />}>
          Sensitive values are hidden. The real ones are what is sent.
        </Callout>
      )}
      {payload.revealedUntil && (
        <Callout tone="warning" icon={Eye}>
          Revealed to you, and hidden again <Time at={payload.revealedUntil} />.
        </Callout>
      )}
      <Loaded query={useBodyOf(holder, { revision, maxBytes: PREVIEW_BYTES })}>
        {(body) => <BodyCard {...{ holder, body }} />}
      </Loaded>
    </>
  );
}

function SendCopyButton({ item }: { item: DeadLetterDetail }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button size="sm" icon={Terminal} onClick={() => setOpen(true)}>
        Send a copy
      </Button>
      {open && <SendCopyDialog item={item} onClose={() => setOpen(false)} />}
    </>
  );
}

export function BodySection({ item }: { item: DeadLetterDetail }): ReactNode {
  if (item.bodyGone) {
    const { sha256 = null, sizeBytes } = item.revisions.at(-1) ?? {};
    return (
      <Section title="Body">
        <GoneNotice
          gone={item.bodyGone}
          sha256={sha256}
          sizeBytes={sizeBytes ?? 0}
          sharedEventKey={item.sharedEventKey}
        >
          {item.state === 'open' &&
            'It can be replayed once its sender reports it again with this body.'}
        </GoneNotice>
      </Section>
    );
  }
  return (
    <Section
      title="Body"
      actions={
        <>
          {item.revision > 0 && (
            <span className="text-xs text-ink-faint">
              Revision {item.revision}
              {!item.corrected && ', the same as the original'}
            </span>
          )}
          {item.payload.access !== 'denied' && <SendCopyButton item={item} />}
        </>
      }
    >
      {item.payload.access === 'denied' ? (
        <Callout icon={Lock}>
          Reading the body and headers needs the operator role in team {item.owner}.
        </Callout>
      ) : (
        <ReadableBody holder={toBodyHolder(item)} />
      )}
    </Section>
  );
}
