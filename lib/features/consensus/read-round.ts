/** "round: 2" anywhere, or "## Round 2" at the start of a line. */
const ENGLISH_ROUND = /(?:\bround[*"]{0,2} ?[:=：][* ]{0,3}|^[\s#*[(]{0,6}round )(\d{1,6})/
/** "第 2 轮" or "第二輪" at the start of a line. */
const CHINESE_ROUND = /^[\s#*【]{0,6}第 ?(\d{1,6}|[一二三四五六七八九十]) ?[轮輪]/
const ROUND = new RegExp(`${ENGLISH_ROUND.source}|${CHINESE_ROUND.source}`, "im")

/** The round that a message says it belongs to. */
export function readRound(message: string): number | undefined {
  const [, digits, chinese] = ROUND.exec(message) ?? []
  return Number(digits ?? chinese) || "一二三四五六七八九十".indexOf(chinese ?? "?") + 1 || undefined
}
