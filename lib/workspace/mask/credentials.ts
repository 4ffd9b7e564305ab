import { rules } from "@secretlint/secretlint-rule-preset-recommend"
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types"

/* Finds credentials by their form. */

export interface Span {
  start: number
  end: number
  /** The same for every place and every piece of one credential. */
  id: string
  /** What it is, such as "github". Null where the form also fits harmless text, such as a sample in a test. */
  kind: string | null
}

/** A comment must not switch the mask off, and a private key is found below, also where its end is missing. */
const SCANNERS = rules.filter(({ meta }) => !/filter-comments|privatekey/.test(meta.id))

/** The password in "scheme://user:password@host". */
const URL_PASSWORD = /:\/\/[^\s:/@]{0,100}:([^\s/@${}<>%]{6,200}|[\w%]{12,200})@/dg

/** Forms that secretlint has no rule for. The first group is the secret. */
const OTHER_FORMS: [kind: string | null, form: RegExp][] = [
  ["google", /\b(AIza[\w-]{35})/dg],
  [null, /\b((?:sk|xai)-(?=[\w-]{0,60}\d)[\w-]{32,300})/dg],
  [null, /\b(eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{10,2000})/dg],
  [null, /\b(?:Bearer|Basic) ((?=[\w.~+/-]{0,60}\d)[\w.~+/-]{20,2000}=*)/dg],
  [null, URL_PASSWORD],
  // apiKey = "9f8e7d6c5b4a3210"
  [
    null,
    /(?:passw(?:or)?d|secret|token|(?:api|secret|access)[_-]?key)["']? ?[:=]=? ?["']((?=[a-z_-]*\d)[\w+/=!@#-]{16,300})["']/dgi,
  ],
]

const KEY_HEADER =
  /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?=[\s\S]{0,200}?[A-Za-z0-9+/]{40})|PuTTY-User-Key-File-\d+:/g
const LONGEST_KEY = 20_000
/** A line of a key, or the short one before its footer. */
const KEY_PIECE = /(?<!\\)[A-Za-z0-9+/]{20,}=*|(?<=\\n|[^\\A-Za-z0-9+/])[A-Za-z0-9+/]{3,}=*(?=(?:\\n|[\s"'+,]){1,20}$)/g

/** A header followed by key material. Code that only mentions the header is no key. */
export function holdsPrivateKey(text: string): boolean {
  return text.search(KEY_HEADER) >= 0
}

export function privateKeySpans(text: string): Span[] {
  const headers = [...text.matchAll(KEY_HEADER)]
  return headers.flatMap(({ 0: header, index }, nth) => {
    const from = index + header.length
    const [body = ""] = text
      .slice(from, Math.min(from + LONGEST_KEY, headers[nth + 1]?.index ?? text.length))
      .split("-----END", 1)
    const pieces = [...body.matchAll(KEY_PIECE)]
    const id = pieces.map(([piece]) => piece).join("")
    return pieces.map(({ 0: piece, index: at }) => ({
      start: from + at,
      end: from + at + piece.length,
      id,
      kind: "private key",
    }))
  })
}

function spansOfForm(text: string, form: RegExp, kind: string | null, offset = 0): Span[] {
  return [...text.matchAll(form)].map((match) => {
    const [start, end] = match.indices?.[1] ?? [0, 0]
    return { start: offset + start, end: offset + end, id: match[1] ?? "", kind }
  })
}

interface Report {
  message: Record<string, unknown> | undefined
  range: readonly [number, number]
}

/** A rule's range may begin at the variable's name or cover a whole URL. The message holds the value itself. */
function spansOfReport(text: string, { message, range: [from, to] }: Report, kind: string): Span[] {
  const value = Object.values(message ?? {}).find((each) => typeof each === "string" && each.length === to - from)
  const start = typeof value === "string" ? Math.max(from, text.indexOf(value, from)) : from
  const id = text.slice(start, start + to - from)
  const passwords = spansOfForm(id, URL_PASSWORD, kind, start)
  return passwords.length ? passwords : [{ start, end: start + id.length, id, kind }]
}

/** The rules are called directly. secretlint's own runner is asynchronous, and keeps a profile of every call. */
function secretlintSpans(text: string): Span[] {
  const source = { content: text, filePath: "", ext: "", contentType: "text" } as SecretLintSourceCode
  return SCANNERS.flatMap((rule) => {
    const reports: Report[] = []
    const context = {
      report: (report: Report) => reports.push(report),
      createTranslator: () => (_: string, values: Report["message"]) => values,
    }
    rule.create(context as unknown as SecretLintRuleContext, { enableIDScanRule: true }).file?.(source)
    const kind = rule.meta.id.replace(/^.*rule-/, "")
    // An AWS account's number is no credential.
    const isAccount = ({ range: [from, to] }: Report): boolean =>
      kind === "aws" && /^\W?(?:aws)?_?account/i.test(text.slice(from, to))
    return reports.filter((report) => !isAccount(report)).flatMap((report) => spansOfReport(text, report, kind))
  })
}

export function credentialSpans(text: string): Span[] {
  return [
    ...secretlintSpans(text),
    ...privateKeySpans(text),
    ...OTHER_FORMS.flatMap(([kind, form]) => spansOfForm(text, form, kind)),
  ]
}
