import { createPrivateKey } from "node:crypto"
import type { Span } from "./span.ts"

const KEY_HEADER =
  /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?=[\s\S]{0,200}?[A-Za-z0-9+/]{40})|PuTTY-User-Key-File-\d+:/g
const LONGEST_KEY = 20_000
/** A line of a key, or the short one before its footer. */
const KEY_PIECE = /(?<!\\)[A-Za-z0-9+/]{20,}=*|(?<=\\n|[^\\A-Za-z0-9+/])[A-Za-z0-9+/]{3,}=*(?=(?:\\n|[\s"'+,]){1,20}$)/g

/** A header followed by key material. Code that only mentions the header is no key. */
export function holdsPrivateKey(text: string): boolean {
  return text.search(KEY_HEADER) >= 0
}

/** It finds a key also where its end is missing. */
export function findPrivateKeys(text: string): Span[] {
  const headers = [...text.matchAll(KEY_HEADER)]
  return headers.flatMap(({ 0: header, index }, nth) => {
    const from = index + header.length
    const [body = ""] = text
      .slice(from, Math.min(from + LONGEST_KEY, headers[nth + 1]?.index ?? text.length))
      .split("-----END", 1)
    const pieces = [...body.matchAll(KEY_PIECE)]
    const id = pieces.map(([piece]) => piece).join("")
    return pieces.map(({ 0: piece, index: at }): Span => {
      return { start: from + at, end: from + at + piece.length, id, kind: "private key", certainty: "certain" }
    })
  })
}

/** The object ids of PKCS #12's two bags for a key. A file of certificates alone has neither. */
const KEY_BAGS = ["2a864886f70d010c0a0101", "2a864886f70d010c0a0102"].map((id) => Buffer.from(id, "hex"))

/** A key in DER form, or a PKCS #12 file that holds one. */
export function isBinaryPrivateKey(key: Buffer): boolean {
  const parsesAs = (type: "pkcs8" | "pkcs1" | "sec1"): boolean => {
    try {
      return Boolean(createPrivateKey({ key, format: "der", type }))
    } catch {
      return false
    }
  }
  const isDer = key[0] === 0x30
  return isDer && (KEY_BAGS.some((bag) => key.includes(bag)) || (["pkcs8", "pkcs1", "sec1"] as const).some(parsesAs))
}
