import { BARE_VALUE } from './bare-values';
import type { Category } from './category';

type Rule = [Category, RegExp];

function rule(category: Category, ...patterns: RegExp[]): Rule {
  return [category, new RegExp(patterns.map(({ source }) => source).join('|'), 'i')];
}

/** Raised by the language itself, so that their messages hold only the program's own names. */
const BUG_TYPE =
  /^(NullPointer|NullReference|ClassCast|InvalidCast|\w*IndexOutOf\w+|Arithmetic|DivideByZero|DivisionByZero|ZeroDivision|KeyNotFound|NoSuchElement|ConcurrentModification|StackOverflow|SystemStack|Recursion|OutOfMemory|NoClassDefFound|ClassNotFound|NoSuchMethod|NoMethod|Key|Index|Attribute|Name|UnboundLocal|Reference|Import|ModuleNotFound|Assertion)(Error|Exception)$/;
const PARSING_TYPE =
  /(?<!Path|Cert|Certificate|Token|Options)Validat(?!or)|^Zod|Json(?!WebToken|Rpc)|JSON|Pars(e|er|ing)(Error|Exception)|(?<!Signature)(Format|Decode|Decoding|Unmarshal|Conversion|Deserialization)(Error|Exception)|^(Serialization|MismatchedInput|UnrecognizedProperty|InvalidProtocolBuffer|MalformedInput|MethodArgumentNotValid|UnicodeEncode)\w+|^XmlException$|RecordInvalid$|Syntax(Error|Exception)$(?<=(Psych::|XML|URI)\w+)|Date::Error/;

/** A timeout while connecting is known not to have arrived, unlike any other. */
export const WHILE_CONNECTING =
  /connect(?:ion)?[ _]?(?:ETIMEDOUT|time ?out)|connect timed out|open ?timeout|\bdial (?:tcp|unix)\b|establish a new connection|(?:failed|unable|could ?n.t) to (?:connect|open TCP)|could ?n.t connect|connection to \S+ timed out|Connect ?Exception:? Connection timed out|TLS handshake timeout|while (?:waiting for|establishing) (?:a )?connection|when trying to connect|cURL error (?:7\b|28: (?:Connection|Resolving) timed out)/i;

/** An answer that came at once, and so cannot be why anything timed out. */
export const TURNED_AWAY =
  /ECONNREFUSED|connection ?refused|actively refused|E(?:HOST|NET)UNREACH|no route to host|ENOTFOUND|no such host|unknown ?host|^ConnectException $/i;

/** How cURL and Go's client tell of a request that got no whole answer, whatever else the message quotes. */
const UNANSWERED = rule(
  'outcome_unknown',
  /cURL error (?:18|5[256]|92)\b|Operation timed out after \d+ milliseconds with/,
  /\b(?:Post|Get|Put|Patch|Delete) (?:\S* )?(?:(?:unexpected )?EOF|context deadline exceeded|net\/http: (?:timeout awaiting|request canceled \())/,
);

const CUT_OFF = rule(
  'outcome_unknown',
  UNANSWERED[1],
  /ECONNRESET|\bEPIPE\b|connection (?:was )?(?:reset|aborted|terminated unexpectedly)|reset by peer|broken pipe|socket hang ?up|other side closed|forcibly closed|remote (?:end closed|disconnected)|closed the connection unexpectedly|ended prematurely|empty reply from|failed to respond|received no bytes|end of file from server|end of file reached|response(?: body)?: unexpected EOF|incomplete read|lock ?lost|lock (?:has )?expired|stalled more than/,
  /server disconnected|closed connection without|stream has been aborted|not enough data to satisfy|payload is not completed|EOF reached while reading|content-length: \d+, bytes received|^Socket Error: $/,
);

/** Said only of a connection that was made, and so never of a refusal. */
export const ONCE_CONNECTED = new RegExp(`(?<![a-z])read.?time|${CUT_OFF[1].source}`, 'i');

/** Codes and whole phrases, which no field's name gives by chance. The first that fits wins. */
const PHRASES: Rule[] = [
  UNANSWERED,
  rule('downstream_unavailable', /EAI_AGAIN|temporary failure in name resolution/),
  rule(
    'invalid_contract',
    /larger than (?:the )?max|(?:record|message|payload|entity|body) (?:size )?(?:is |was )?too (?:large|long|big)/,
  ),
  rule(
    'configuration',
    /ENOTFOUND|NXDOMAIN|cURL error 6\b|no such host|unknown ?host|unresolved address|not (?:resolve|translate) host|service not known|name resolution|nodename nor servname|getaddrinfo/,
    /certificate(?: has expired| is not (?:yet )?valid| verif| signed by| is valid for| chain| is invalid| subject)|(?:self.signed|SSL|TLS|issuer|first|peer|remote|server's) certificate|\bCERT_|_CERT\b|\bx509\b|\bPKIX\b|certification path|subject alternative|altnames|wrong.version.number|SSL ?(?:Handshake|Cert|Error|Exception)/,
    /unroutable|\bNO_ROUTE\b|no such bucket|non existent queue|queue does not exist|\bunknown database|\bdatabase (?:\S* )?does not exist|environment variable|is not configured|improperly configured|\bEACCES\b|errno 13\b|(?:open|mkdir) \S+ permission denied|permission denied @/,
  ),
  rule(
    'authentication',
    /auth(?:entic|ori[sz])ation (?:failed|failure|error|exception|(?:is )?required)|failed to authenticate|unauthenticated|not authori[sz]ed|access ?(?:is )?denied|permission.?denied|no.permissions|insufficient.(?:privilege|scope|permission)|login failed|\b(?:NOAUTH|WRONGPASS|ACCESS.REFUSED)\b/,
    /(?:invalid|incorrect|bad|expired|missing|revoked|wrong).?(?:api.?key|credential|(?:access |bearer |auth )token|token\b(?! \w*(?:at|in) )|password|signature|grant|client)|(?:token|jwt|credentials?|api.?key|signature) (?:has |is |was |have )?(?:been )?(?:expired|revoked|invalid|verification failed|does not match)|security token|locate credentials|json web token/,
  ),
  rule(
    'rate_limited',
    /too ?many ?requests|request ?rate ?(?:is |too ?)large|rate.?(?:limit(?:ed| exceeded| reached| hit| error| exception)|exceeded)|throttl(?:ed|ing)|quota exceeded|exceeded (?:\w+ ){0,3}(?:quota|rate limit)|throughput exceeded|request limit exceeded|resource.?exhausted|slow ?down/,
  ),
  rule(
    'expired',
    /\bTTL ?expired|message (?:\S+ )?(?:has |is )?expired|time to live|event age exceeded/,
  ),
  CUT_OFF,
  rule(
    'configuration',
    /(?:stopped after \d+|too many|maximum (?:number of|\(\d+\))) redirects|redirected too many|redirect count exceeded/,
  ),
  rule(
    'downstream_unavailable',
    /ECONNREFUSED|E(?:HOST|NET)UNREACH|connection ?refused|actively refused|no route to host|is unreachable|(?:service|server|temporarily|currently|broker|coordinator|is) ?(?:is )?(?:un|not )available|code ?= ?unavailable|\d UNAVAILABLE|^\W*(?:\w+ )*UNAVAILABLE:|no healthy upstream|circuit.?breaker|broken circuit|circuit (?:is )?(?:now )?open|fetch failed|under maintenance/,
    WHILE_CONNECTING,
    /(?:can.?(?:no)?t|unable to|could not|failed to) reach|not (?:the |a |writable )?(?:leader|primary)|not enough replicas|no (?:available|alive|healthy|living|reachable) (?:server|node|broker|connection|instance|host)|no brokers|not present in metadata|is loading the dataset|\b(?:CLUSTERDOWN|MASTERDOWN|TRYAGAIN)\b|overloaded|server (?:is )?(?:too )?busy|bulkhead|(?:obtain|acquire|get) (?:a |an? \w+ |JDBC )?connection|acquiring a connection|connection is closed|max retries per request|stream isn.t writeable/,
    /deadlock|could not serialize|lock (?:wait )?timeout|could not obtain lock|database (?:table )?is locked|statement timeout|read.?only (?:transaction|replica|database)|too many (?:clients|connections)|connection slots|connection is not available|pool (?:is )?(?:exhausted|limit|timeout)|(?:from|in) the (?:connection )?pool|system is (?:starting|shutting|in recovery)|administrator command|has gone away|communications link|server selection|leader not available|\bENOSPC\b|no space left/,
  ),
  rule(
    'processing_error',
    /duplicate (?:key|entry)|unique (?:constraint|violation)|foreign key|(?:column|relation|function|operator) (?:\S* ){0,4}does not exist|no such (?:table|column)|unknown column|syntax error at or near|SQL syntax/,
    /nil pointer|nil map|runtime error:|cannot (?:read|set|destructure) propert|is not (?:a function|iterable|defined)|undefined (?:method|array key|index|variable|property)|on null\b|not set to an instance|NoneType|out of memory|call stack size|by zero/,
  ),
  rule(
    'invalid_contract',
    /not.null constraint|check constraint|cannot be null|insert the value NULL|too long for|would be truncated|out of range for|field overflow|invalid input (?:syntax|value)|value out of range|incorrect \w+ value/,
    /validation (?:failed|error)|failed validation|field validation|(?:is|are) (?:a )?required|required (?:field|property)|missing (?:required|field|property)|must (?:not )?(?:be|have|match|contain)\b|can.?(?:no)?t be (?:blank|empty)|is not (?:a )?valid|code ?= ?invalid ?argument|\bINVALID_ARGUMENT/,
    /(?:cannot|could not|failed to|unable to|error) (?:be )?(?:pars|deseriali[sz]|unmarshal|decod|convert)|could not read .{0,30}JSON|in JSON at|of JSON input|unexpected token|invalid (?:character|literal|json|date|time value|isoformat|value for)|invalid syntax|does not match format|parsing time|malformed|unknown (?:field|magic byte)|no enum constant|cast to \w+ failed|does not (?:conform|match (?:the )?schema)/,
  ),
];

/** Single words, which count only where no phrase does. */
const WORDS: Rule[] = [
  rule('rate_limited', /\brate.?limit/),
  rule(
    'outcome_unknown',
    /ETIMEDOUT|\btime ?out\b|timed.?out|deadline.?exceeded|execution expired|(?:task|operation) (?:was )?(?:cancell?ed|aborted)|context cancell?ed|^Canceled Error: canceled/,
  ),
  rule('downstream_unavailable', /Connect Exception/),
  rule('downstream_unavailable', /try again later|\btransient\b/),
  rule('authentication', /\bunauthori[sz]ed\b|\bforbidden\b/),
  rule('downstream_unavailable', /\bunavailable\b(?<!(?:item|product|stock|sku) (?:\S+ )?\w+)/),
  rule('invalid_contract', /\b(?:invalid|unsupported|unrecogni[sz]ed)\b(?! operation| state)/),
];

/** A quoted word, an address and a path are data, and say nothing of the fault. */
const DATA = /(?<!\w)(["'`])[^\s"'`]{0,200}\1|\b\w{2,10}:\/\/\S+|(?<![\w/])\/[\w./-]+/g;

function findIn(rules: Rule[], text: string): Category | undefined {
  return rules.find(([, pattern]) => pattern.test(text))?.[0];
}

/** What one exception's type and message say, if they say anything. `type` has no package. */
export function readCategory(type: string | null, message: string): Category | undefined {
  if (type && BUG_TYPE.test(type)) return 'processing_error';
  if (type && PARSING_TYPE.test(type)) return 'invalid_contract';
  const name = type?.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|::|\$/g, ' ');
  const said = message.replace(BARE_VALUE, '').replace(DATA, '');
  // Python's and Ruby's catch-all says nothing, though it is spelt as Go's `runtime error` is.
  const text = name && type !== 'RuntimeError' ? `${name}: ${said}` : said;
  const byPhrase = findIn(PHRASES, text);
  if (type === 'TypeError' || type === 'panic')
    return byPhrase && byPhrase !== 'invalid_contract' ? byPhrase : 'processing_error';
  return byPhrase ?? findIn(WORDS, text);
}

const NO_SUCH_RECORD = /no ?such ?(?!bucket|host|queue|table|route|endpoint|index)\w+/i;

/**
 * What a service means by a status that it uses for several things: AWS throttles with a 400, and GitHub with a 403.
 * A 404 for a missing record is no fault of the address.
 */
export function refineStatus(
  status: number,
  type: string | null,
  message: string,
): Category | undefined {
  if (status === 404)
    return NO_SUCH_RECORD.test(`${type ?? ''} ${message}`) ? 'processing_error' : undefined;
  if (status !== 400 && status !== 403) return undefined;
  const category = readCategory(type, message);
  return category === 'rate_limited' || category === 'authentication' ? category : undefined;
}
