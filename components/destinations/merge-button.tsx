'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import { Merge as MergeIcon } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ReasonForm } from '@/components/forms/reason-form';
import { batchHref } from '@/components/links/batches';
import { useDestinations } from '@/components/queries/destinations';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';
import { whyNoTarget } from '@/domain/batches/move';
import type { DestinationDetail, Merge } from '@/domain/setup/destination-replies';

type Props = { destination: DestinationDetail };

function MergeDialog({ destination, onClose }: Props & { onClose: () => void }): ReactNode {
  const { slug, openCount, mergedInto } = destination;
  const router = useRouter();
  const queryClient = useQueryClient();
  const [to, setTo] = useState(mergedInto ?? '');
  const targets = (useDestinations().data ?? []).filter(
    (one) => !whyNoTarget(one) && one.can.configure.allowed,
  );
  const merge = useMutation({
    mutationFn: (reason: string) => api.post<Merge>(`/destinations/${slug}/merge`, { to, reason }),
    onSuccess: ({ batches }) => {
      void queryClient.invalidateQueries();
      const ids = batches.map(({ id }) => id);
      if (ids[0] === undefined) onClose();
      else router.push(batchHref(ids[0], ids));
    },
  });
  const next = openCount > 0 ? ' Next you see a preview of moving its open dead letters.' : '';
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`Merge ${slug}`}
      description={`From now on, failures that are reported under this name are stored at the destination that you choose, and this one is archived.${next}`}
    >
      <ReasonForm
        submitLabel="Merge"
        busy={merge.isPending}
        error={merge.error}
        onSubmit={merge.mutate}
      >
        <Field label="Merge into" name="to" className="mb-3" error={merge.error}>
          <Select required value={to} onChange={(event) => setTo(event.target.value)}>
            <option value="">Choose a destination</option>
            {targets.map((one) => (
              <option key={one.slug} value={one.slug}>
                {one.slug} (team {one.team})
              </option>
            ))}
          </Select>
        </Field>
      </ReasonForm>
    </Dialog>
  );
}

/** For a placeholder that a mistyped name made. */
export function MergeButton({ destination }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <>
      <Button icon={MergeIcon} permission={destination.can.merge} onClick={() => setIsOpen(true)}>
        Merge into another
      </Button>
      {isOpen && <MergeDialog destination={destination} onClose={() => setIsOpen(false)} />}
    </>
  );
}
