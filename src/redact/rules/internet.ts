import { rangesOf, type Range } from "../findings.ts";

// Every repeat is bounded or cannot backtrack far, so that no text makes a search slow.
const ALNUM = String.raw`\p{L}\p{N}\p{M}`;
const HOST_PART = String.raw`[${ALNUM}_][${ALNUM}_\-]{0,62}`;

/** Starts at the "@" and looks back, which spares trying every word as a mailbox. */
const EMAIL = new RegExp(
  String.raw`(?:@|%40)(?<=("[^"\r\n]{1,64}"|[${ALNUM}._%+'’&#$!~\-]{1,128})(?:@|%40))` +
    String.raw`(?:${HOST_PART}(?:\.${HOST_PART}){0,8}|\[[\w.:]{7,50}\])`,
  "gu",
);

export function* emails(text: string): Generator<Range> {
  for (const { 0: domain, 1: mailbox, index } of text.matchAll(EMAIL)) {
    // Such as lodash@4.17.21, or "10@5".
    if (!/[\p{L}[]/u.test(domain) || /^@v?\d+(?:\.\d+)+(?:-|$)/.test(domain)) continue;
    yield { start: index - mailbox.replace(/^['’.]+(?=.)/, "").length, end: index + domain.length };
  }
}

/** Without a scheme or "www.", only these endings tell a host from a file name or a missing space. */
const ENDINGS =
  "com org net edu gov mil int info biz io co ai app dev xyz me tv eu uk de fr es nl ch ca au nz ie jp cn ru br se dk fi ly";
const TAIL = String.raw`[^\s<>"\x60]`;
const URL_START = new RegExp(
  String.raw`(?<![a-z\d])(?:[a-z][a-z\d+]{1,19}:\/\/(?=${TAIL})|www\.(?=[${ALNUM}]))` +
    String.raw`|(?<![${ALNUM}_\-])(?:${HOST_PART}\.){1,6}(?:${ENDINGS.replaceAll(" ", "|")})(?![${ALNUM}_\-])(?<bare>)`,
  "giu",
);
const URL_END = /[\s<>"`]|$/g;
const OPENERS = new Map([
  [")", "("],
  ["]", "["],
  ["}", "{"],
]);

export function* urls(text: string): Generator<Range> {
  const starts = new RegExp(URL_START);
  for (let match; (match = starts.exec(text));) {
    const start = match.index;
    const isBareHost = match.groups!.bare !== undefined;
    if (isBareHost && text[start - 1] === "@") continue;
    if (isBareHost && !/^(?:[/?#]|:\d)/.test(text.slice(starts.lastIndex, starts.lastIndex + 2))) {
      yield { start, end: starts.lastIndex };
      continue;
    }
    URL_END.lastIndex = starts.lastIndex;
    starts.lastIndex = URL_END.exec(text)!.index;
    yield { start, end: start + lengthWithoutProse(text.slice(start, starts.lastIndex)) };
  }
}

/** Leaves out the punctuation of the sentence around an address, and brackets that the address did not open. */
function lengthWithoutProse(url: string): number {
  const count = (sign: string) => url.split(sign).length - 1;
  const unopened = new Map([...OPENERS].map(([close, open]) => [close, count(close) - count(open)]));
  let end = url.length;
  for (; ; end--) {
    const last = url[end - 1];
    const spare = unopened.get(last) ?? 0;
    if (spare > 0) unopened.set(last, spare - 1);
    else if (!".,;:!?'’”*\\。".includes(last)) return end;
  }
}

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|[01]?\d?\d)`;
const IPV4 = new RegExp(String.raw`(?<!\d\.?)${OCTET}(?:\.${OCTET}){3}(?!\d)`, "g");
const IPV6_SHAPE = /(?<![\da-z])(?=[\da-f]{0,4}:[\da-f]{0,4}:)[\da-f:]{2,39}(?:(?:\.\d{1,3}){3})?(?![\da-z])/gi;

export function* ipAddresses(text: string): Generator<Range> {
  yield* rangesOf(IPV4, text);
  for (const { 0: shape, index } of text.matchAll(IPV6_SHAPE)) {
    // A colon of the sentence, or a port, may follow the address.
    const address = [shape, shape.replace(/:\d*$/, "")].find(
      (form) => /\d/.test(form) && URL.canParse(`http://[${form}]`),
    );
    if (address) yield { start: index, end: index + address.length };
  }
}
