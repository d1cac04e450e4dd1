import { changedFrom, expecting } from '@/domain/common/expected';
import type { FieldError } from '@/domain/common/replies';
import {
  DEFAULT_MAX_WAITING,
  DEFAULT_TOLERANCE_MS,
  refuseSecret,
  signsTime,
  type EndpointScheme,
  type FieldSource,
} from '@/domain/setup/endpoint';
import type { Endpoint } from '@/domain/setup/replies';

export interface FormValues {
  scheme: EndpointScheme;
  slug: string;
  name: string;
  secret: string;
  destinations: string[];
  idFrom: string;
  typeFrom: string;
  toleranceSeconds: string;
  maxWaiting: string;
}

export function writeSource(source: FieldSource | null | undefined): string {
  if (!source) return '';
  return 'header' in source ? source.header : source.pointer;
}

/** No header's name holds a slash, so one box can take either. */
function readSource(typed: string): FieldSource | null {
  const place = typed.trim();
  if (place === '') return null;
  return place.startsWith('/') ? { pointer: place } : { header: place };
}

export function toValues(stored: Endpoint | null): FormValues {
  return {
    scheme: stored?.scheme ?? 'stripe',
    slug: stored?.slug ?? '',
    name: stored?.name ?? '',
    secret: '',
    destinations: stored?.destinations ?? [],
    idFrom: writeSource(stored?.idFrom),
    typeFrom: writeSource(stored?.typeFrom),
    toleranceSeconds: String((stored?.toleranceMs ?? DEFAULT_TOLERANCE_MS) / 1000),
    maxWaiting: String(stored?.maxWaiting ?? DEFAULT_MAX_WAITING),
  };
}

function toSettings(values: FormValues): Record<string, unknown> {
  const { scheme, destinations } = values;
  return {
    name: values.name.trim() || values.slug.trim() || undefined,
    destinations,
    maxWaiting: Number(values.maxWaiting),
    ...(signsTime(scheme) && { toleranceMs: Math.round(Number(values.toleranceSeconds) * 1000) }),
    ...(scheme === 'bearer' && {
      idFrom: readSource(values.idFrom),
      typeFrom: readSource(values.typeFrom),
    }),
  };
}

/** The API judges a secret's form only once all else is right. */
export function checkSecret({ scheme, secret }: FormValues): FieldError[] {
  const message = secret.trim() && refuseSecret(scheme, secret.trim());
  return message ? [{ field: 'secrets[0]', message }] : [];
}

export function toCreation(values: FormValues): object {
  const { scheme, slug, secret } = values;
  return { scheme, slug: slug.trim(), secrets: [secret], ...toSettings(values) };
}

/** Only what was edited, so that a colleague's change to another setting stands. */
export function toChange(seen: Endpoint, values: FormValues): object {
  return expecting(seen, changedFrom(toSettings(toValues(seen)), toSettings(values)));
}
