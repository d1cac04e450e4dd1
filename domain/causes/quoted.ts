/* What a message quotes is either a name, which tells one cause from another, or a value, which does not. */

export const QUOTED = /(?<![\w\\])(?:"[^"]{0,200}"|'[^']{0,200}'|`[^`']{0,200}`)(?!\w)/g;

const BEFORE_NAME =
  /(?:\b(?:fields?|column|constraint|propert(?:y|ies)|attribute|reading|setting|method|function|module|model|class|type|parameter|param|arguments?|index|offset|variable|relation|table|named|because|invoke|element|header|member|key|keyword|format|code|error|reason|status|enum \w+)(?: name)?|key not found)["']?[ :=([]{1,3}$/i;
const BEFORE_VALUE =
  /(?:\b(?:string|value|input|got|received|found|given|literal|token|character|entry|text|data|parsing(?: time)?|parse|near|user|username|login|role|tenant|customer|account|merchant|order|session|id|ref|reference|host|(?:user|host|file) ?name|file|directory|bucket|server at|pod)[ :=([]{1,3}|["']: ?|=>? ?)$/i;
const AFTER_NAME =
  /^(?::|=>| (?:is (?:required|missing|null|undefined|a required|not (?:defined|allowed))|must|should|cannot|can't|field|property|object|failed|parameter|argument|column|tag|was (?:null|missing)))/;
const AFTER_VALUE =
  /^ (?:is not (?:an? )?(?:valid|one of|of type)|is an invalid|does not match|was not (?:recogni|in a|found)|could not be parsed)/;
/** Capitals and capitalised words are how codes and people are written, and not fields. */
const LIKE_A_VALUE = /^(?:|[\p{Lu}\d-]+|\p{Lu}\p{Ll}+(?: \p{Lu}[\p{L}'-]+){0,3})$/u;
const CONTEXT_LENGTH = 40;

function isValue(inner: string, before: string, after: string): boolean {
  // A blank, or a tag's attribute.
  if (/^<\w+>$/.test(inner) || /<\w+ [^>]*=$/.test(before)) return false;
  // A status's reason phrase, as Ruby prints it.
  if (/(?:^|: )[345]\d\d $/.test(before)) return false;
  if (BEFORE_NAME.test(before) && !/enum \w+: $|format: $/.test(before)) return false;
  const isSentence = inner.split(' ').length > 3;
  if (BEFORE_VALUE.test(before)) return !isSentence || !/[:=>] ?$/.test(before) || after === '';
  if (AFTER_NAME.test(after)) return false;
  // By Python's and PostgreSQL's custom, the offending value ends the message, after a colon.
  const endsMessage = /^\.?$/.test(after);
  if (endsMessage && before.endsWith(': ') && !isSentence && !/missing|required/i.test(before))
    return true;
  return AFTER_VALUE.test(after) || LIKE_A_VALUE.test(inner);
}

export function blankQuoted(quoted: string, at: number, text: string): string {
  const before = text.slice(Math.max(at - CONTEXT_LENGTH, 0), at);
  const after = text.slice(at + quoted.length, at + quoted.length + CONTEXT_LENGTH);
  const quote = quoted.charAt(0);
  // A missing key is the whole of Python's message.
  const isName = at === 0 && after === '';
  return !isName && isValue(quoted.slice(1, -1), before, after)
    ? `${quote}<value>${quote}`
    : quoted;
}
