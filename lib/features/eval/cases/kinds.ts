/* What a commit's subject and a file's path say of their kind. These only pick candidates: the diffs decide. */

const wordsOf = (list: string): RegExp => new RegExp(`(?<![\\p{L}\\d_])(?:${list})(?![\\p{L}\\d_])`, "iu")

const FIX = wordsOf(
  "(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regression|crash(?:es)?|panic|leaks?|race|deadlock|prevent|incorrect|wrong|broken|" +
    "corrig\\p{L}+|arregl\\p{L}+|behe?o?b\\p{L}+|fehler|исправ\\p{L}+|napraw\\p{L}+",
)
/** In scripts that put no space between words. */
const FIX_UNSPACED = /修复|修復|修正|不具合|수정|버그|🐛|:bug:/

/** "style:" or "fix(ci):", as Conventional Commits have it. */
const OTHER_TYPE =
  /^(?:(?:feat|docs?|style|refactor|perf|tests?|build|ci|chore)\b[^:]{0,40}:|\w+\((?:ci|docs?|tests?|lint|deps|build|types?)\))/i

const TIDYING = wordsOf(
  "\\w*lint\\w*|prettier|gofmt|rustfmt|clippy|ruff|flake8|mypy|pyright|xo|reformat\\w*|formatting|whitespace|indentation|" +
    "(?:code )?style|typos?|spelling|misspell\\w*|grammar|pre-commit",
)
const NOT_BEHAVIOUR = wordsOf(
  "docs?|documentation|docstrings?|comments?|readme|changelog|examples?|tests?|ci|flaky|warnings?|deprecat\\w+|typing|typings|" +
    "types|type (?:hints?|annotations?|errors?|definitions?)|annotations?|the build|revert|bump|merge (?:branch|pull)",
)

export function isTidying(subject: string): boolean {
  return TIDYING.test(subject)
}

export function isBugFix(subject: string): boolean {
  const isOther = [OTHER_TYPE, TIDYING, NOT_BEHAVIOUR].some((pattern) => pattern.test(subject))
  return !isOther && (FIX.test(subject) || FIX_UNSPACED.test(subject))
}

const OTHER_FOLDER =
  /(?:^|\/)(?:\.[^/]+|docs?|examples?|samples?|tests?(?:-d|data|ing)?|__tests__|specs?|e2e|fixtures?|bench(?:marks?)?|vendor|node_modules|dist)\//i
/** "a_test.go", "a.spec.ts", "test_a.py", "test.js" or "ATest.java". */
const TEST_FILE = /(?:^|[/._-])(?:tests?|specs?|test-d)[._][^/]*$|[a-z]Tests?\.\w+$/
const NOT_CODE =
  /(?:^|\/)(?:\.[^/]*|[A-Z_]+)$|\.(?:mdx?|rst|txt|adoc|jsonc?|ya?ml|toml|ini|cfg|lock|sum|mod|svg|csv|po|snap|map|d\.[cm]?ts|pyi|min\.js)$/

/** The product's own code, as against its docs, tests, data and settings. */
export function isSourceFile(path: string): boolean {
  return ![OTHER_FOLDER, TEST_FILE, NOT_CODE].some((pattern) => pattern.test(path))
}
