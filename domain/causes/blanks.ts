import { BARE_VALUE } from './bare-values';
import { BLANK } from './blank-names';
import { blankWord, countOddities } from './ids';
import { blankQuoted, QUOTED } from './quoted';

const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}';
const DAY = String.raw`(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?`;
const DATE = String.raw`(?:\d{4}[-/]\d\d[-/]\d\d|${DAY}(?:\d\d?[ /-]${MONTH}[ /-]\d{2,4}|${MONTH} \d\d?(?:,? \d{4})?))`;
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[AP]M)?(?:Z| ?(?:UTC|GMT))?(?: ?[+-]\d\d(?::?\d\d)?)?`;

const LABEL = String.raw`[a-z\d][a-z\d-]{0,62}`;
const HOST = String.raw`${LABEL}(?:\.${LABEL}){0,8}`;
const TOP_DOMAIN =
  'com|net|org|io|dev|app|cloud|co|uk|de|fr|nl|eu|local|localhost|localdomain|internal|svc|lan|corp|consul|example|invalid|test';
const BEFORE_HOST = String.raw`(?:\blookup|ENOTFOUND|EAI_AGAIN|\b[Hh]ost(?:name)?[:=]|resolve host:?|getaddrinfo for|\bDNS:|valid for|\bnot(?= \S+\.\S+$)|matching(?= \S+ found)|\bpod) ?`;
const AFTER_HOST = String.raw`:\d{2,5}\b| port \d|/(?:<address>|<unresolved>)|: (?:Name or service|nodename|Temporary failure)`;

const SEGMENT = String.raw`[\p{L}\d_.~%@+<>-]{1,120}`;
const ROOT_FOLDER = 'var|tmp|home|usr|srv|app|opt|mnt|etc|run|Users|api|v\\d';
const BEFORE_PATH = String.raw`\b(?:GET|POST|PUT|PATCH|DELETE|url:?|open|stat|mkdir|file|directory|denied|rb_sysopen -):? ["']?`;
/** A JSON Pointer is a field's name. */
const NOT_A_FIELD = String.raw`(?![\w/.-]{0,200}["']?:? (?:must|should|is (?:required|missing|not a)))`;

const NAME = String.raw`\p{L}[\p{L}\d_.-]{0,80}[\p{L}\d]`;
const PERSON = 'user(?:name)?|login|tenant|customer|account|merchant|member|organi[sz]ation|org';
const PLACE = 'warehouse|store|shop|workspace|project|region|zone|site|branch|cluster|node|worker';
const THING = `${PERSON}|${PLACE}|order|invoice|booking|reservation|payment|charge|refund|shipment|parcel|cart|basket|session|job|task|message|event|request|transaction|subscription|coupon|voucher|product|sku|item|device|document|ticket|record|saga|host|bucket|id|ref|reference|token`;
const FATE =
  "(?:was |is |could )?not (?:be )?found|(?:does not|doesn't|already|no longer) exists?|(?:is|was|has) (?:not |already |been )*(?:locked|suspended|disabled|blocked|closed|expired|deleted|archived|cancell?ed|active|authori[sz]ed|allowed|permitted|registered|paid|shipped|processed|redeemed)|has no |lacks |may not ";
/** What is said of somebody, and not of a field. */
const DEED =
  'would |exceed|cannot (?!be )|is over |has (?!to |an? |too )|tried |attempted |owes |does not (?:have|belong)';
/** What may follow a noun without being the name of one. */
const ORDINARY =
  /^(a|an|the|is|was|has|had|have|does|did|not|no|and|or|of|in|on|at|to|by|for|from|with|that|which|because|could|cannot|must|already|still|id|ids|key|name|type|code|number|status|state|data|details|record|row|entry|file|profile|account|address|email|phone|password|token|session|role|group|list|line|item|total|amount|method|template|settings|config|configuration|service|queue|handler|table|field|header|body|payload|history|balance|limit|lookup|request|input|plan|card|source|price|null|nil|none|undefined|\w+(ed|ing))$/i;

/** Gives what stands for a piece of text, or the piece itself to keep it. */
type Blanker = (piece: string, at: number, text: string) => string;

function unlessOrdinary(blank: string): Blanker {
  // One with a digit is left for the rule on ids.
  return (word) =>
    (ORDINARY.test(word) && countOddities(word) === 0) ||
    (/\d/.test(word) && blankWord(word) === '<n>' && !word.includes('.'))
      ? word
      : blank;
}

const blankIfOdd: Blanker = (word) =>
  !word.includes('_') && (/^[A-Z]{5,}$/.test(word) || countOddities(word) > 0) ? '<n>' : word;

function pattern(source: string, flags = 'g'): RegExp {
  return new RegExp(source, flags);
}

/** Whole things that vary, in an order in which none breaks up a later one. The first is a quick test. */
const BLANKS: [hint: RegExp, RegExp, string | Blanker][] = [
  [/./, BARE_VALUE, '<value>'],
  [/:\/\/|arn:/, /\b(?:[a-z][a-z\d+:]{1,20}:\/\/|arn:aws)[^\s"'`<>)\]]*(?<![.,:;])/g, '<url>'],
  [/\?/, /\?[\w.%[\]-]{1,64}=[^\s"')]*/g, ''],
  [/@/, /[\p{L}\d._%+-]{1,64}@[\p{L}\d-]{1,63}(?:\.[\p{L}\d-]{1,63}){1,8}/gu, '<email>'],
  [/\w-\w{4}-/, /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi, '<n>'],
  [/\d\.\d/, /\b\d{1,3}(?:\.\d{1,3}){3}(?::\d{1,5})?\b/g, '<address>'],
  [
    /\d[:/-]\d|[A-Z][a-z]+[ /-]\d/,
    pattern(String.raw`(?<![\w:])(?:${DATE}(?:[T ,:]{1,2}${CLOCK})?|${CLOCK})(?![\w]|:\w)`),
    '<time>',
  ],
  [
    /:[\da-f]{0,4}:/i,
    /(?<![\w:])\[?(?=[a-f:]{0,38}\d)(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}\b(?:\]?:\d{1,5}|\])?/gi,
    '<address>',
  ],
  [
    /[/\\]/,
    pattern(
      String.raw`(?<![\p{L}\d_>/#.-])${NOT_A_FIELD}(?:[A-Z]:(?:\\{1,2}${SEGMENT}){1,30}|(?:/(?:${ROOT_FOLDER})(?=/)|(?=/)(?<=${BEFORE_PATH}))(?:/${SEGMENT}){1,30}/?|(?:${SEGMENT})?(?:/${SEGMENT}){1,30}(?<=\.[a-z]{2,5}))(?<!\.)`,
      'gu',
    ),
    '<path>',
  ],
  [
    /[.:=]|lookup|ENOTFOUND|EAI_AGAIN|pod|port/,
    pattern(
      String.raw`(?<![\w.<-])(?:${HOST}\.(?:${TOP_DOMAIN})(?![\w(-]|\.\w)|(?=[a-z])${HOST}(?=${AFTER_HOST})|(?<=${BEFORE_HOST})(?!(?:failed|is|not|was|has|for|of|in)\b)${HOST}(?![\w]))(?::\d{2,5}\b)?`,
    ),
    '<host>',
  ],
  [/["'`]/, QUOTED, blankQuoted],
  [/=/, pattern(String.raw`(?<==)(?<=(?:id|ref|token|${PERSON})=)[^\s,;)"'<]+`, 'gi'), '<value>'],
  [/id: ?\S/i, /(?<=(?:\b[Ii][Dd]|Id|ID|_id): ?)[\w+/=-]{6,}(?=[,;.)\]]|$)/g, '<n>'],
  [
    pattern(PERSON, 'i'),
    pattern(
      String.raw`(?<![\w.-])(?=\p{L})(?:(?<=\b(?:for|by|unknown|no such|no) (?:${PERSON}) )|(?<=\b(?:unknown|no such) (?:${PERSON}): )|(?<=\b(?:${PERSON}) not found: ))${NAME}`,
      'giu',
    ),
    unlessOrdinary('<user>'),
  ],
  [
    pattern(`(?:${PERSON}|${PLACE}) `, 'i'),
    pattern(
      String.raw`(?<= )(?:(?<=\b(?:in|at|on|for|from) (?:${PLACE}) )${NAME}|(?<=\b(?:${PERSON}|${PLACE}) )${NAME}(?= (?:${DEED})))`,
      'giu',
    ),
    unlessOrdinary('<value>'),
  ],
  [
    pattern(FATE, ''),
    pattern(String.raw`(?<= )(?<=\b(?:${THING}) )${NAME}(?= (?:${FATE}))`, 'giu'),
    unlessOrdinary('<value>'),
  ],
  [
    /./,
    pattern(String.raw`(?<=[ #])(?=[a-z-]{5})(?<=\b(?:${THING}):? #?)[a-z_-]+\b(?![.(]\w)`, 'gi'),
    blankIfOdd,
  ],
];

/** An error's number, HTTP's version, and a constraint's or a column's name, are kept with the words that announce them. */
const KEPT = String.raw`\bHTTP/\d(?:\.\d)?\b|\b(?:SQLSTATE|[Ee]rrno)[ :=[]{1,3}-?\w{1,6}\b|\b[Ee]rror(?: [Cc]ode)?[ :=]{1,2}\d{1,5}\b(?![.-]\d)|\b(?:[Cc]onstraint|CONSTRAINT|[Cc]olumn|for key|index:) ["'\x60([]?[A-Za-z][\w.]{0,120}`;
const KEPT_OR_WORD = pattern(`(${KEPT})|[A-Za-z0-9_]+(?:-[A-Za-z0-9_]+)*`);

/** Told of each piece of text that is replaced. */
export type Witness = (text: string, blank: string) => void;

/** Puts a blank in place of whatever differs between failures of one cause. `status` is kept. */
export function blankVarying(text: string, status: number | null, witness?: Witness): string {
  const replace = (piece: string, blank: string): string => {
    if (piece !== blank) witness?.(piece, blank);
    return blank;
  };
  let rest = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  for (const [hint, found, blank] of BLANKS) {
    if (!hint.test(rest)) continue;
    rest = rest.replace(found, (piece: string, ...more: unknown[]) => {
      const at = more.find((value) => typeof value === 'number') ?? 0;
      return replace(piece, typeof blank === 'string' ? blank : blank(piece, at, rest));
    });
  }
  return rest
    .replace(KEPT_OR_WORD, (word, kept?: string) =>
      kept || word === String(status) ? word : replace(word, blankWord(word)),
    )
    .replace(/(?<![\w>])-<n>/g, '<n>')
    .replace(/<n>(?:(?:[.,:]|, )<n>)+/g, '<n>');
}

const UNIT =
  '(?: ?(?:[mnuµ]?s|m|h|(?:milli)?sec(?:ond)?s?|millis|min(?:ute)?s?|hours?|[kmg]i?b|bytes?)\\b)?';
const RUN_OF_BLANKS = pattern(
  `["'\`]?${BLANK}${UNIT}(?:[^\\p{L}<]{0,4}${BLANK}${UNIT})*["'\`]?`,
  'giu',
);

/** One value may be a host or an address, a number or a word, and seconds or minutes. */
export function levelBlanks(blanked: string): string {
  return blanked.replace(RUN_OF_BLANKS, '*').replace(/(\* \p{L}+?)s\b/gu, '$1');
}
