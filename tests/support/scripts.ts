/* Scripted models for the tests. They go by the prompt alone, so a resumed run gets the same replies. */

export const isVerdict = (call) => call.prompt.includes("Give the verdict.")
export const isRepair = (call) => call.prompt.includes("<your-reply>")
export const isSeat = (call) => call.system.startsWith("You are one of several")

export function roundOf(call) {
  return Number([...call.prompt.matchAll(/<argument by="[^"]*" round="(\d+)"/g)].at(-1)?.[1] ?? 0) + 1
}

/** The critic opens with MySQL, and is won over in round `yieldsIn`. */
export function debater(yieldsIn = 2) {
  return (call) => {
    if (!isSeat(call)) return "The lead model answers."
    if (isVerdict(call)) return "Use PostgreSQL: the verdict."
    if (!call.seat) return "A summary."
    if (call.seat === "moderator") return `The joint plan, draft ${roundOf(call)}.`
    const round = roundOf(call)
    const dissents = call.seat === "critic" && round < yieldsIn
    const said = `${call.seat} argues in round ${round}.\n`
    if (call.prompt.endsWith("<yes or no>")) return `${said}VOTE: ${dissents ? "no" : "yes"}`
    if (call.prompt.endsWith("<what you recommend>"))
      return `${said}POSITION: Use ${call.seat === "critic" ? "MySQL" : "PostgreSQL"}`
    return `${said}VOTE: ${dissents ? "B" : "A"}`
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

/** A lead model that calls one tool, then repeats its result. */
export function leadCalling(tool, args, otherwise = debater()) {
  return (call) => {
    if (isSeat(call) || call.tools.length === 0) return otherwise(call)
    return call.results.length ? call.results.join("\n") : { tools: [[tool, args]] }
  }
}
