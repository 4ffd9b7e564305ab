/* Scripted models for the tests. They go by the turn's seat, phase and round, so a resumed run gets the same replies. */

export const isVerdict = (call) => call.phase === "verdict"
export const isRepair = (call) => call.phase === "repair"
export const isSeat = (call) => call.seat !== undefined

/** Which ballot a turn of a discussion is asked for. */
export function ballotOf({ input, round }) {
  if (input.options?.length) return "option"
  if (round === 1) return "position"
  return input.mode === "collaborative" ? "draft" : "letter"
}

/** The critic opens with MySQL, and is won over in round `yieldsIn`. */
export function debater(yieldsIn = 2) {
  return (call) => {
    const { seat, phase, round } = call
    if (!isSeat(call)) return "The lead model answers."
    if (phase === "verdict") return "Use PostgreSQL: the verdict."
    if (phase === "summary") return "A summary."
    if (phase === "draft") return `The joint plan, draft ${round}.`
    const dissents = seat === "critic" && round < yieldsIn
    const ballots = {
      position: `POSITION: Use ${seat === "critic" ? "MySQL" : "PostgreSQL"}`,
      draft: `VOTE: ${dissents ? "no" : "yes"}`,
    }
    return `${seat} argues in round ${round}.\n${ballots[ballotOf(call)] ?? `VOTE: ${dissents ? "B" : "A"}`}`
  }
}

/** Drafts "step 1". A reviewer named in `demands` revises until the plan has its line, and otherwise says YES. */
export function reviewing(demands = {}) {
  return (call) => {
    if (!isSeat(call)) return "The lead model answers."
    const plan = /<plan>\n(.*?)\n<\/plan>/s.exec(call.prompt)?.[1]
    if (call.seat === "drafter") return plan ? [plan, ...Object.values(demands)].join("\n") : "step 1"
    const demand = demands[call.seat]
    return demand && !plan.includes(demand) ? `REASON: It lacks ${demand}.\nPLAN:\n${plan}\n${demand}` : "YES"
  }
}

const MERIT = { alpha: 8, beta: 6, gamma: 4, lead: 5, delta: 5 }

/** Each model writes a plan of a known merit, and scores plans by that merit plus its own `leniency`. */
export function planning(leniency = {}) {
  return (call) => {
    if (!isSeat(call)) return "The lead model answers."
    if (call.phase === "synthesis") return "The synthesis."
    const plans = [...call.prompt.matchAll(/<plan letter="(.)">.*?Merit (\d)/gs)]
    if (plans.length === 0)
      return `Author: ${call.model}\n\nMerit ${MERIT[call.model]}.${call.phase === "revise" ? " Revised." : ""}`
    const criteria = ["clarity", "feasibility", "scalability", "maintainability", "completeness"]
    const marks = (merit) => criteria.map((name) => `${name}=${Number(merit) + (leniency[call.model] ?? 0)}`).join(" ")
    return plans
      .map(([, letter, merit]) => `## Plan ${letter}\nRemarks on merit ${merit}.\nSCORES ${letter}: ${marks(merit)}`)
      .join("\n\n")
  }
}

export function finding({
  title = "The loop reads past the end of the list",
  severity = "major",
  file = "sum.js",
  line = 99,
  quote = "i <= list.length",
} = {}) {
  return `FINDING: ${title}\nSEVERITY: ${severity}\nFILE: ${file}\nLINE: ${line}\nQUOTE: \`${quote}\`\nWHY: ${title}.\nFIX: Mend it.\n`
}

/** Each model gives its review from `reviews`, or finds nothing, and answers every check with `check`. */
export function codeReviewing(reviews = {}, check = "EVIDENCE: sum.js:3\nCHECK: confirmed") {
  return (call) => (call.key?.includes("check/") ? check : (reviews[call.model] ?? "NONE FOUND"))
}

/** A lead model that calls one tool, then repeats its result. */
export function leadCalling(tool, args, otherwise = debater()) {
  return (call) => {
    if (isSeat(call) || call.tools.length === 0) return otherwise(call)
    return call.results.length ? call.results.join("\n") : { tools: [[tool, args]] }
  }
}

/** The chat's model runs a line in its shell, and answers with what that printed. */
export function leadInShell(line, others) {
  return (call) => {
    if (isSeat(call)) return others(call)
    const shell = call.tools.includes("bash") ? "bash" : "shell"
    return call.results[0] ?? { tools: [[shell, { command: line, description: "Runs moot" }]] }
  }
}
