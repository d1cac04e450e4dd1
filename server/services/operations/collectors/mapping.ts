import type { CollectorRow } from '@/db/schema';
import { BROKER_KINDS, readsMessages } from '@/domain/brokers/registry';
import { invalidField } from '@/domain/common/problem';
import { wouldExpose } from '@/domain/frameworks/mapping';
import { isInBody, MAPPED_FIELD_NAMES } from '@/domain/frameworks/mapping-fields';
import { isCredentialHeader } from '@/domain/payloads/wire-headers';

type Settings = Pick<
  CollectorRow,
  'kind' | 'mapping' | 'sensitivity' | 'maskPaths' | 'visiblePaths'
>;

/** Refuses a mapping that could not work, or that would show what the collector hides. */
export function checkMapping(settings: Settings): void {
  const { label } = BROKER_KINDS[settings.kind];
  const policy = { ...settings, hideAll: settings.sensitivity === 'financial' };
  for (const field of MAPPED_FIELD_NAMES) {
    const source = settings.mapping[field];
    if (source === undefined) continue;
    const name = `mapping.${field}`;
    if (!readsMessages(settings.kind))
      throw invalidField(name, `A ${label} collector has no mapping`);
    if (!isInBody(source) && isCredentialHeader(source))
      throw invalidField(name, 'This header is a credential, and is shown to nobody');
    if (wouldExpose(policy, field, source))
      throw invalidField(name, `${source} is hidden, and this field is shown to every role`);
  }
}
