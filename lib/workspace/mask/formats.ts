import { unescape as percentDecode } from "node:querystring"
import { rules } from "@secretlint/secretlint-rule-preset-recommend"
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types"
import { isMadeUp, isPlaceholder, isStockPassword, looksLikePassword, looksRandom, readsAsWords } from "./looks.ts"
import { type Span, spanOfGroup } from "./span.ts"

/* Finds credentials by their own form, wherever they stand. */

/** A comment must not switch the mask off. The other rules left out take every sample for a secret, or miss a cut key. */
const SCANNERS = rules.filter(({ meta }) => !/filter-comments|privatekey|basicauth|database-connection/.test(meta.id))

/** Forms that secretlint has no rule for. The first group is the secret. */
const OTHER_FORMS: [kind: string, certainty: Span["certainty"], form: RegExp][] = [
  ["google", "certain", /\b(AIza[\w-]{35})/dg],
  ["API key", "likely", /\b((?:sk|xai)-[\w-]{32,300})/dg],
  ["JSON web token", "possible", /\b(eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{10,2000})/dg],
  ["login before a host", "possible", /[:/]([\w+=!-]{20,200})@(?=[a-z][\w-]*[.(:])/dg],
  ["login in a command", "possible", /\s(?:-p ?|-u \w{1,40}:|--user \w{1,40}:)([A-Za-z\d]{20,200})(?=\s|$)/dg],
  ["bearer token", "possible", /\b(?:Bearer|Basic) ([\w.~+/-]{20,2000}=*)/dg],
]

/** "scheme://user:password@host". A password may hold an @ of its own. */
const URL_PASSWORD = /:\/\/[^\s:/@"'`]{0,100}:(?![\d$%{]\w*\}?\/)([^\s"'`<>]{6,200})@([\w.-]*)/dg
const SAMPLE_HOST = /^[^.]*$|^127\.|(?:^|[.-])(?:example|test|invalid|localhost|local|host|domain|foo|acme)(?:[.-]|$)/i

/** A token's prefix, as in `xoxb-your-bot-token`, is no word either, so only what follows it counts. */
function isSample(value: string): boolean {
  const body = value.replace(/^(?:\w+:\/\/.*\/|[a-z]{2,12}[-_]|A[KS]IA)/, "")
  return isPlaceholder(value) || readsAsWords(body)
}

function findUrlPasswords(text: string): Span[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap((match) => {
    const [, password = "", host = ""] = match
    const plain = percentDecode(password).replaceAll(" ", "-")
    const isSampleHost = SAMPLE_HOST.test(host)
    if (looksLikePassword(plain) && !(isSampleHost && /123|^.{0,7}$/.test(plain)))
      return spanOfGroup(match, "password in a URL", "likely")
    const isSample = isSampleHost || isMadeUp(password) || isStockPassword(plain) || /^[$%{]/.test(password)
    return isSample ? [] : spanOfGroup(match, "password in a URL", "possible")
  })
}

interface Report {
  message: Record<string, unknown> | undefined
  range: readonly [number, number]
}

/** A rule's range may begin at the variable's name, or end inside a longer token. The message holds the value itself. */
function spanOfReport(text: string, { message, range: [from, to] }: Report, kind: string): Span {
  const value = Object.values(message ?? {}).find((each) => typeof each === "string" && each.length === to - from)
  const start = typeof value === "string" ? Math.max(from, text.indexOf(value, from)) : from
  const rest = /^[\w-]*/.exec(text.slice(start + to - from, start + to - from + 1000))?.[0] ?? ""
  const end = start + to - from + rest.length
  const id = text.slice(start, end)
  return { start, end, id, kind, certainty: isMadeUp(id) && !/\d{9}-/.test(id) ? "likely" : "certain" }
}

/** The rules are called directly. secretlint's own runner is asynchronous, and keeps a profile of every call. */
function findProviderTokens(text: string): Span[] {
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
    return reports.filter((report) => !isAccount(report)).map((report) => spanOfReport(text, report, kind))
  })
}

export function findByFormat(text: string): Span[] {
  const others = OTHER_FORMS.flatMap(([kind, certainty, form]) =>
    [...text.matchAll(form)].map((match) => spanOfGroup(match, kind, certainty)),
  ).filter(({ id, certainty }) => certainty === "certain" || looksRandom(id, 20))
  return [...[...findProviderTokens(text), ...others].filter(({ id }) => !isSample(id)), ...findUrlPasswords(text)]
}
