import { findByFormat } from "./formats.ts"
import { findPrivateKeys } from "./private-keys.ts"
import type { Span } from "./span.ts"

const BASE64 = /[A-Za-z\d+/]{40,}=*/g
const isText = (decoded: string): boolean => /^[ -~\s]+$/.test(decoded)
const decode = (base64: string): string => Buffer.from(base64, "base64").toString("latin1")

/** Credentials inside base64, as a Kubernetes Secret holds them. */
export function findEncoded(text: string): Span[] {
  return [...text.matchAll(BASE64)].flatMap(({ 0: token, index }): Span[] => {
    if (!isText(decode(token.slice(0, 40)))) return []
    const decoded = decode(token)
    const [inner] = [...findPrivateKeys(decoded), ...findByFormat(decoded)]
    return inner ? [{ ...inner, start: index, end: index + token.length, id: token }] : []
  })
}
