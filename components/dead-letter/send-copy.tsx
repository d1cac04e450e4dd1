import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { toBodyHolder } from '@/components/queries/dead-letter';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { Checkbox } from '@/components/ui/checkbox';
import { CopyButton } from '@/components/ui/copy-button';
import { Dialog, DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { Section } from '@/components/ui/section';
import { quote, Snippet } from '@/components/ui/snippet';
import { parseTarget, TARGET_HINT, withoutSecrets, type Copy } from '@/domain/events/copy';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { MAX_CURL_BODY_BYTES, toCurl } from './curl-command';
import { RevealButton } from './reveal';

interface CurlProps {
  item: DeadLetterDetail;
  target: URL;
  masked: boolean;
}

function Curl({ item, target, masked }: CurlProps): ReactNode {
  const queries = useQueryClient();
  const { path, queryKey } = toBodyHolder(item);
  const take = useMutation({
    mutationFn: async () => {
      const request = { to: withoutSecrets(target), as: 'curl', masked };
      const copy = await api.post<Copy>(`${path}/copies`, request);
      return { withheld: copy.withheld, command: toCurl(target, copy) };
    },
    // The reply may hold revealed values, which should not stay in the cache.
    gcTime: 0,
    onSuccess: () => void queries.invalidateQueries({ queryKey }),
  });
  if ((item.revisions.at(-1)?.sizeBytes ?? 0) > MAX_CURL_BODY_BYTES)
    return <p className="text-ink-muted">This body is over 256 KiB, too large to paste.</p>;

  const { withheld = [], command } = take.data ?? {};
  return (
    <>
      <p className="text-ink-muted">
        For a POSIX shell, with the body in it and no signature.
        {withheld.length > 0 && ` These headers are withheld: ${withheld.join(', ')}.`}
      </p>
      <CopyButton
        label="Copy as curl"
        className="self-start"
        value={command ?? (async () => (await take.mutateAsync()).command)}
      >
        Copy as curl
      </CopyButton>
      <ErrorCallout error={take.error} />
      {command && (
        <pre
          tabIndex={0}
          role="region"
          aria-label="The curl command"
          className="max-h-52 overflow-y-auto rounded-md border bg-sunken px-3 py-2.5 font-mono text-xs break-all whitespace-pre-wrap"
        >
          {command}
        </pre>
      )}
    </>
  );
}

function Commands({ item }: { item: DeadLetterDetail }): ReactNode {
  const [typed, setTyped] = useState('http://localhost:8080/hook');
  const [acceptsMasks, setAcceptsMasks] = useState(false);
  const target = parseTarget(typed);
  const hides = item.payload.access === 'masked';
  const isRevealed = item.payload.revealedUntil !== null;
  const masked = (hides || isRevealed) && acceptsMasks;
  return (
    <div className="flex flex-col gap-4">
      <Field label="Your handler’s address" error={target ? undefined : TARGET_HINT}>
        <Input
          value={typed}
          spellCheck={false}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
      {(hides || isRevealed) && (
        <Callout
          tone="warning"
          title={isRevealed ? 'You have revealed this item' : 'Masks apply to this item'}
        >
          <p>
            {isRevealed
              ? 'Unless you choose masks, a copy has its hidden values. So will the curl command, and your shell’s history.'
              : 'Hidden values go with a copy only while you have revealed them.'}
          </p>
          <div className="mt-2 flex flex-wrap items-center gap-x-4 gap-y-2">
            {hides && <RevealButton item={item} />}
            <Checkbox
              label="Send masks in their place"
              checked={acceptsMasks}
              onCheckedChange={(checked) => setAcceptsMasks(checked === true)}
            />
          </div>
        </Callout>
      )}
      {target && (
        <>
          <Section title="With the command line">
            <p className="text-ink-muted">
              Add <code>--sign</code> to sign it with a secret of your own.
            </p>
            <Snippet
              text={`nixie send ${item.id} --to ${quote(target.href)}${masked ? ' --masked' : ''}`}
              label="Copy the nixie command"
            />
          </Section>
          <Section title="With curl">
            {/* A command is forgotten with what it was made from, and so when a reveal ends. */}
            <Curl
              key={[target.href, hides, masked, item.revision].join()}
              {...{ item, target, masked }}
            />
          </Section>
        </>
      )}
    </div>
  );
}

export function SendCopyDialog({
  item,
  onClose,
}: {
  item: DeadLetterDetail;
  onClose: () => void;
}): ReactNode {
  return (
    <Dialog
      wide
      open
      onOpenChange={onClose}
      title="Send a copy from your computer"
      description="It has the headers and bytes of a replay, less the destination’s secrets. The item stays as it is, and its timeline records the copy."
    >
      <Commands item={item} />
      <DialogFooter closeLabel="Done" />
    </Dialog>
  );
}
