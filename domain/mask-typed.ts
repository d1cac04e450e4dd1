import { maskText } from './mask-text';

const MIN_LENGTH = 6;
/** `approved`, `cost_centre`, `refund.created`: the words of a schema, which a sentence shares by chance. */
const IDENTIFIER = /^[a-z][A-Za-z_.-]*$/;
const ONE_WORD = /^\p{L}+$/u;

/**
 * For a note or a reason. It is masked once and for good, since the audit trail cannot be changed,
 * so only values that are unlikely to be the writer's own words are taken out.
 */
export function maskTyped(typed: string, hiddenValues: readonly string[]): string {
  const telling = hiddenValues.filter((value) => {
    if (value.length < MIN_LENGTH || IDENTIFIER.test(value)) return false;
    return !ONE_WORD.test(value) || typed.includes(value);
  });
  return maskText(typed, telling);
}
