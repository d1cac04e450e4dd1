export const DESTINATIONS_HREF = '/settings/destinations';
export const NEW_DESTINATION_HREF = `${DESTINATIONS_HREF}/new`;

/** A destination may be called `new`, as the form's page is. No slug starts with an underscore. */
const ESCAPED_NEW = '_new';

export function destinationHref(slug: string): string {
  return `${DESTINATIONS_HREF}/${slugToPath(slug)}`;
}

/** The destination's form, with its credentials unfolded. */
export function credentialsHref(slug: string): string {
  return `${destinationHref(slug)}?open=credentials`;
}

export function slugToPath(slug: string): string {
  return slug === 'new' ? ESCAPED_NEW : slug;
}

export function slugInPath(segment: string): string {
  return segment === ESCAPED_NEW ? 'new' : segment;
}
