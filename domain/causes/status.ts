const STATUS = String.raw`(?<![\w.,/-])(30[1-478]|40\d|41[0-35]|42[2-589]|431|451|50[0-47]|52[0-49])(?!\w|[.,/-]\d)`;
const REASON =
  'bad request|unauthori[sz]ed|payment required|forbidden|not found(?<=404.{1,4}not found)|method not allowed|not acceptable|request timeout|conflict|gone|precondition|payload too|request entity|content too|unsupported media|unprocessable|locked(?<=423.{1,4}locked)|too many requests|internal server|not implemented|bad gateway|service (?:temporarily )?unavailable|gateway time|(?:client|server) error|response|error responses|during \\[|status code|moved|from (?:GET|POST|PUT|PATCH|DELETE)';
const ANNOUNCEMENT = String.raw`\b(?:HTTP(?:/[\d.]{1,3}| error| status)?|(?:http_?)?status(?:[ _]?code)?(?: was| of)?|(?:response|error|http)[ _]?code|response|(?:returned|responded|replied|answered)(?: with)?(?: an?| error| code)?|resulted in an?|(?:failed|rejected) with(?: code)?|got(?: an?)?|indicate success)["']?[ :=\x60'"(\[]{1,4}`;

/** A number is a status only beside words that say so: `order 503` has none. */
const STATUS_IN_TEXT = new RegExp(
  [
    ANNOUNCEMENT + STATUS,
    String.raw`${STATUS}[ :\])("-]{1,4}(?:${REASON})`,
    String.raw`\b(?:failed|error|rejected|\w{0,12}requests?|\w{0,14}Error|NotFound|Forbidden|Unauthorized|Conflict|ServiceUnavailable|\w{7}Timeout):? [(\[]${STATUS}[)\]]`,
    String.raw`^\[?${STATUS}(?:\]|:? [:"{[-]|: |$)`,
  ].join('|'),
  'i',
);

/** The HTTP status that an error's message tells of. */
export function findStatus(message: string): number | null {
  const found = /[345]\d\d/.test(message) ? STATUS_IN_TEXT.exec(message) : null;
  return found ? Number(found.slice(1).find(Boolean)) : null;
}
