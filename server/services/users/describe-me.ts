import { requireUser, type Actor, type Me } from '@/domain/access';
import type { Context } from '../context';

export function describeMe({ url, engine, demo }: Context, actor: Actor): Me {
  const { id, email, name, roles } = requireUser(actor);
  return { id, email, name, roles, instance: { url, engine, demo } };
}
