export type Side = "for" | "against" | "neutral" | "abstain"

/** What a message comes to: a side, or two sides with no word of a change between them. */
export type Reading = Side | "contradiction"

/** A ballot is "I vote yes" or `VOTE: yes`. An opinion is "I support it" or `STANCE: support`. */
export type Statement = "ballot" | "opinion"

/** A hint, such as "sounds good", counts only in a message with no ballot and no opinion. */
export type PhraseKind = Statement | "hint"

/** Ways to take one side, as patterns for one clause in lower case. */
export interface PhraseRule {
  kind: PhraseKind
  side: Side
  /** Every phrase of the rule holds one of these words. Testing for them first halves the time of a large input. */
  cue: RegExp
  pattern: RegExp
}

export function phraseRule(kind: PhraseKind, side: Side, cue: RegExp, sources: string[]): PhraseRule {
  return { kind, side, cue, pattern: new RegExp(sources.join("|")) }
}

/** A group that matches any one of `sources`. */
export const anyOf = (...sources: string[]): string => `(?:${sources.join("|")})`
