/* What a value looks like, and what a name says of the value that it is given. */

/** Each letter, then the letters that often follow it in English words and in identifiers. */
const COMMON_PAIRS = new Set(
  `abcdgiklmnprstuvwy baeilosu caehiklorstu dadeilorsu eacdefglmnprstvwxy faefiloru gaeilnorsu haeiotu iabcdefglmnoprstvz
  jaosu keis ladeilostuy mabeimopsu nacdefgiklnostuv obcdfgklmnoprstuvw paeiloprstuy qu racdegiklmnorstuy sacehilopstuy
  tacdefhilmoprstuy uabceilmnprst vaei waeior xpt yps ze`
    .split(/\s+/)
    .flatMap(([first, ...others]) => others.map((second) => first + second)),
)

/** "camelCase", "UPPER", "42", or any other single letter. */
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g
const SAMPLED_CHARS = 200

/** From 0 for a random string to 1 for words: the share of its neighbouring letters that read as in a word. */
function wordLikeness(value: string): number {
  let [natural, odd] = [0, 0]
  for (const run of value.slice(0, SAMPLED_CHARS).match(/[A-Za-z\d]+/g) ?? []) {
    const pieces = run.match(PIECE) ?? []
    for (const [index, piece] of pieces.entries()) {
      const letters = /^\d/.test(piece) ? "" : piece.toLowerCase()
      for (let at = 1; at < letters.length; at++)
        if (COMMON_PAIRS.has(letters.slice(at - 1, at + 1))) natural++
        else odd++
      // One piece may follow another as a word does, or as the number that ends a name.
      const isLastNumber = !letters && index === pieces.length - 1
      if (index > 0 && letters.length < 3 && !isLastNumber) odd++
      else if (index > 0 && /\d$/.test(pieces[index - 1] ?? "")) odd += 0.5
    }
  }
  return natural + odd === 0 ? 1 : natural / (natural + odd)
}

const PLACEHOLDER =
  /example|sample|dummy|fake|placeholder|change.?(?:me|this|it)|replace|redacted|(?:^|[^a-z])(?:your|my|insert|not)[-_ ]|xxxx|\*{3}|\.{3}|…|<[\w -]{3,}>|\$\{|\{\{|#\{|^\$[A-Z_(]+\)?$|^%|\[\^?(?:a-z|0-9)|0-9\]|\{\w*\}/i
const SEQUENCE = /abcdef|012345|123456|qwerty|(.)\1{5}/i
/** What tests and manuals use, with or without digits. */
const STOCK_PASSWORD =
  /p[a@][s$]{2}|secr[e3]t|test|admin|user|root|demo|foo|default|postgres|mysql|invalid|wrong|sesame/i
/** A URL, a path, a file's name, or a reference such as an ARN, a version, an XPath or an Ethereum address. */
const ADDRESS =
  /^(?:arn|urn|npm|workspace|vault):|^[~^]?\d+\.\d+\.\d|^\/\/\w+\[|^0x[\da-fA-F]{40}$|^(?:[\w+.-]+:\/\/|[.~]{0,2}\/[a-z][\w.-]{0,23}(?:\/[\w.-]+)*\/?$|[A-Z]:\\)|^[\w./-]+\.[a-z]{2,5}$/

/** It stands in for a secret, as in a manual, a template or a pattern. */
export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value)

/** As in `Basic dXNlcm5hbWU6cGFzc3dvcmQ=`, which is "username:password", or in a JSON web token for example.com. */
function encodesSample(value: string): boolean {
  const decode = (text: string): string => Buffer.from(text, "base64").toString("latin1")
  const [, payload] = /\.(eyJ[\w-]+)\./.exec(value) ?? []
  if (payload) return /example|hello|fake|john doe|1234567890/i.test(decode(payload))
  const decoded = /^[A-Za-z\d+/]{8,80}=*$/.test(value) ? decode(value) : ""
  const isStock = STOCK_PASSWORD.test(decoded.replace(/^.*:(?=.)/, ""))
  return isStock || (/^[ -~]+$/.test(decoded) && isPlaceholder(decoded))
}

/** Someone typed it, as for a test. */
export const isMadeUp = (value: string): boolean => isPlaceholder(value) || SEQUENCE.test(value) || encodesSample(value)

export const isAddress = (value: string): boolean => ADDRESS.test(value)

export const readsAsWords = (value: string): boolean => wordLikeness(value) >= 0.75

/** A machine drew it: a token, a hash or a UUID, and no word, path or placeholder. */
export function looksRandom(value: string, shortest: number): boolean {
  const isOneToken = value.length >= shortest && /^[!-~]+$/.test(value) && /[a-z].*[a-z]/i.test(value)
  return isOneToken && !isMadeUp(value) && !isAddress(value) && wordLikeness(value) < 0.6
}

export const isStockPassword = (value: string): boolean => STOCK_PASSWORD.test(value) && !looksRandom(value, 16)

/** Random, or chosen by a person under the usual rules: both cases or a symbol, and a digit. */
export function looksLikePassword(value: string): boolean {
  const kinds = [/[a-z]/, /[A-Z]/, /[!@#$%^&*?+]/].filter((kind) => kind.test(value)).length
  const isChosen = /^[!-~]{8,}$/.test(value) && /\d/.test(value) && kinds > 1 && !isMadeUp(value) && !isAddress(value)
  return (isChosen || looksRandom(value, 8)) && !isStockPassword(value)
}

/** "weak" is a name such as `key`, which most often holds no secret. "public" says that its value is none. */
export type NameKind = "password" | "secret" | "weak" | "public" | "other"

const PASSWORD_WORD = /(?:passw(?:or)?d|passphrase|^(?:db|require|ssh|store|key)?pass|^pwd?|^psk|^identified)s?$/
const SECRET_WORD =
  /(?:secret|token|credential|^creds?|^pat|^dsn|^webhook|^pepper|^authorization|^masterauth|(?:api|secret|access|private|auth|app)key)s?$/
const WEAK_WORD = /^(?:key|auth|salt|bearer|cookie|login|jwt)s?$/
const MAKES_KEY_SECRET =
  /^(?:api|secret|access|private|auth|app|master|signing|encryption|license|client|account|service|admin|consumer|subscription|jwt|hmac|aes|session)$/
const MAKES_PUBLIC =
  /^(?:pub|public|publishable|primary|foreign|cache|partition|sort|idempotency|page|next|continuation|cancellation|csrf|xsrf|socket|gpg|pgp|apt|kms|site|existing|checksum)$/
const DESCRIBES =
  /^(?:ids?|sid|uuid|names?|path|file|dir|url|uri|endpoint|host|address|region|type|kind|len|length|size|hash|hasher|digest|sha\d*|checksum|fingerprint|thumbprint|alg|algorithm|version|prefix|pattern|regex|chars|alphabet|field|header|label|arn|ref|commit|model|contract|integrity|rev|revision|etag)$/

export function classifyName(name: string): NameKind {
  const words = name.match(PIECE)?.map((word) => word.toLowerCase()) ?? []
  const at = words.findLastIndex((word) => [PASSWORD_WORD, SECRET_WORD, WEAK_WORD].some((kind) => kind.test(word)))
  const [before = "", word = ""] = [words[at - 1], words[at]]
  // A webhook's address is itself the secret.
  const after = words.slice(at < 0 ? -1 : at + 1).filter((each) => each !== "url" || word !== "webhook")
  if (after.some((each) => DESCRIBES.test(each)) || MAKES_PUBLIC.test(before)) return "public"
  if (at < 0) return words.includes("public") ? "public" : "other"
  if (PASSWORD_WORD.test(word)) return "password"
  return SECRET_WORD.test(word) || (word.startsWith("key") && MAKES_KEY_SECRET.test(before)) ? "secret" : "weak"
}

/** False only where no name on another line could make any of the line a secret. */
export function mayHoldSecret(line: string): boolean {
  return (line.match(/[^\s"'`]{8,}/g) ?? []).some((token) => /\d/.test(token) || !readsAsWords(token))
}
