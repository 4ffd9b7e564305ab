/* Gives each character one spelling, so that no pattern has to list the variants. */

/** Pairs of a variant and its plain form. Only the traditional characters that some pattern uses are listed. */
const PAIRS = `
  【[ 】] 〔[ 〕] 〖[ 〗] 《[ 》] 〈[ 〉] 『「 』」 ⇒→ ➡→ ⟶→
  贊赞 讚赞 對对 棄弃 權权 決决 過过 議议 異异 見见 結结 論论 場场 態态 終终 後后 為为 爲为 轉转 變变 現现 這这 個个
  該该 項项 們们 還还 會会 選选 擇择 堅坚 強强 傾倾 於于 無无 沒没 認认 說说 請请 來来 輪轮 並并 併并 設设 則则 條条
  雖虽 儘尽 盡尽 駁驳 應应 當当 線线 準准 確确 舉举 雙双 問问 題题 計计 劃划 畫画 辦办 難难 絕绝 暫暂 緩缓 擱搁 銷销
  標标 觀观 點点 擔担 憂忧 嗎吗 麼么 麽么 覺觉 維维 審审 評评 慮虑 經经 綜综 採采 納纳 實实 動动 寫写 錯错 誤误
  剛刚 纔才 從从 將将 開开 價价 發发 進进 執执 給给 讓让 續续 繼继 萬万 鮮鲜 樣样 屬属 團团 隊队 師师 員员 組组 門门
  總总 數数 據据 資资 時时 間间 討讨 復复 覆复 單单 須须 補补 獲获 嚴严 鄭郑 頂顶 邊边 兩两 幹干 聽听 別别 誰谁 話话
  記记 錄录 稱称 謂谓 訂订 較较 體体 極极 願愿 樂乐 張张 與与 談谈 號号 裡里 裏里 顯显 戶户 許许 穩稳 試试 測测 虛虚
`
const PLAIN = new Map(
  PAIRS.trim()
    .split(/\s+/)
    .map((pair) => [pair.charAt(0), pair.charAt(1)]),
)
const VARIANT = new RegExp(`[${[...PLAIN.keys()].join("")}]`, "g")

/** Full-width "ＹＥＳ：", bold "𝐘𝐄𝐒", wide spaces and "…". Normalising whole messages is quadratic in stacked accents. */
const WIDE = /[\u00a0\u2002-\u200a\u202f\u3000…！-～\u{1d400}-\u{1d7ff}]+/gu
const NOT_ASCII = /[\u0080-\uffff]/

/** Text with narrow letters and punctuation, square brackets and simplified Chinese. */
export function plainCharacters(text: string): string {
  if (!NOT_ASCII.test(text)) return text
  return text
    .replace(WIDE, (wide) => wide.normalize("NFKC"))
    .replace(VARIANT, (variant) => PLAIN.get(variant) ?? variant)
}

export const hasChinese = (text: string): boolean => /[一-鿿]/.test(text)

/** "~~no~~", or the opening of "\boxed{". */
const STRUCK_OUT_OR_LATEX = /~~[^~]*~~|\\(?:boxed|text|textbf|mathrm)\{/g
const EMPHASIS_OR_EMOJI = /[*`${}"“”「」\p{Extended_Pictographic}✓✗]|\uFE0F|\p{Emoji_Modifier}/gu
/** The underscores of "__no__", but not that of "agent_a". */
const OUTER_UNDERSCORES = /\b_{1,3}|_{1,3}\b/g

/** Lower-case text without the emphasis, emoji, LaTeX and struck-out words that models put around it. */
export function undecorated(text: string): string {
  return text
    .replace(STRUCK_OUT_OR_LATEX, "")
    .replace(EMPHASIS_OR_EMOJI, "")
    .replace(OUTER_UNDERSCORES, "")
    .replace(/^[\s#•'-]+/, "")
    .replace(/\s{2,}|\t/g, " ")
    .replaceAll("’", "'")
    .trim()
    .toLowerCase()
}
