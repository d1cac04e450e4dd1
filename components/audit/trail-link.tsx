import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { LinkButton } from '@/components/ui/button';
import { permit } from '@/domain/access/abilities';

/** Leads to records that belong to these teams, and says why not to one who audits none of them. */
export function TrailLink({ href, teams }: { href: string; teams: string[] }): ReactNode {
  const me = useMe();
  const permissions = teams.map((team) => permit(me, 'audit', team));
  return (
    <LinkButton
      size="sm"
      variant="ghost"
      icon={ScrollText}
      href={href}
      permission={permissions.find(({ allowed }) => allowed) ?? permissions[0]}
    >
      Audit trail
    </LinkButton>
  );
}
