import { withoutControls } from "../../base/text.ts"

/* The HTML that our own blocks and a model's prose have in common. */

export const escaped = (text: string): string => Bun.escapeHTML(withoutControls(text))

/** A browser breaks a line after a hyphen by itself, but not after a slash. `text` is escaped, and has no tags. */
export const breakAfterSlashes = (text: string): string => text.replaceAll("/", "/<wbr>")

export function codeHtml(language: string, code: string): string {
  if (language !== "diff") return `<pre><code>${escaped(code)}</code></pre>`
  const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" }
  const lines = code
    .split("\n")
    .map((line) => `<span class="${kinds[line[0] ?? ""] ?? "same"}">${escaped(line)}</span>`)
  return `<pre class="diff"><code>${lines.join("\n")}</code></pre>`
}
