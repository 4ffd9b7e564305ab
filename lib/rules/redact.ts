/** Placeholders such as "ollama" or "not-needed" are also ordinary words, and must survive in a reply. */
function isRealKey(value: string): boolean {
  return value.length >= 12 || (value.length >= 8 && /\d/.test(value))
}

/** Builds a function that blanks the given provider keys wherever they stand in a text. */
export function redactor(secrets: readonly string[]): (text: string) => string {
  const keys = [...new Set(secrets)].filter(isRealKey).sort((a, b) => b.length - a.length)
  return (text) => keys.reduce((rest, key) => rest.replaceAll(key, "[redacted]"), text)
}

/** For providers' error messages, which may echo a token that the host never showed to plugins. */
export function withoutTokens(message: string): string {
  return message.replace(
    /\bBearer\s+\S{8,}|\b(?:sk|pk|gh[pousr]|xai|gsk)[-_][\w*-]{8,}|\b(?:AIza|eyJ)[\w.-]{16,}/g,
    "[redacted]",
  )
}

/** The strings in a provider's record that are stored under a name like a credential's. */
export function secretsIn(record: unknown, name = ""): string[] {
  if (typeof record === "string") {
    return /key|token|secret|password|authorization|cookie/i.test(name)
      ? [record.replace(/^(?:Bearer|Basic) /i, "")]
      : []
  }
  if (typeof record !== "object" || record === null) return []
  return Object.entries(record).flatMap(([key, value]) => secretsIn(value, key))
}

/** Hosts also take keys from the environment, and do not always show those. */
export function secretsOfEnv(env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && /(?:API_?KEY|ACCESS_KEY|_TOKEN|_SECRET)$/.test(name) ? [value] : [],
  )
}
