'use client';

import { useMutation, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '@/components/api/client';
import { ConfirmDialog } from '@/components/forms/confirm-dialog';
import { Callout } from '@/components/ui/callout';
import { toast } from '@/components/ui/toast';
import type { Token } from '@/domain/access/replies';

function madeWith(token: Token, all: Token[]): Token[] {
  const children = all.filter(({ parentId }) => parentId === token.id);
  return children.flatMap((child) => [child, ...madeWith(child, all)]);
}

interface RevokeProps {
  token: Token;
  all: Token[];
  onClose: () => void;
}

export function RevokeDialog({ token, all, onClose }: RevokeProps): ReactNode {
  const queries = useQueryClient();
  const revoke = useMutation({
    mutationFn: () => api.delete(`/tokens/${token.id}`),
    onSuccess: async () => {
      await queries.invalidateQueries({ queryKey: ['tokens'] });
      toast.success(`Revoked ${token.name}`);
      onClose();
    },
  });
  const others = madeWith(token, all).map(({ name }) => name);

  return (
    <ConfirmDialog
      title={`Revoke ${token.name}?`}
      description="Whatever uses this token is refused from its next request. This cannot be undone."
      verb="Revoke"
      write={revoke}
      onClose={onClose}
    >
      {others.length > 0 && (
        <Callout tone="warning" title="The tokens that were made with it are revoked too">
          {others.join(', ')}
        </Callout>
      )}
    </ConfirmDialog>
  );
}
