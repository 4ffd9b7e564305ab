import { type RunState, textOf } from "../log/fold.ts"
import { buildsDraft } from "../log/inputs.ts"
import { Refusal } from "../rules/refusal.ts"
import { type Poll, tally } from "../rules/tally.ts"
import { type Block, bullets, heading, line, prose, section } from "./blocks.ts"
import { agreementLine, dissentOf, pollsOf } from "./discussion.ts"
import { toMarkdown } from "./markdown.ts"
import { rankingOf } from "./panel.ts"
import { openObjections } from "./refinement.ts"
import { isProvisional, standingOf } from "./result.ts"
import { modelsOf } from "./stats.ts"
import { oneLine } from "./text.ts"

interface Decided {
  options: { name: string; reasons: Block[] }[]
  outcome: string
  dissent: string[]
}

function recordOf(state: RunState): Decided {
  const { input } = state
  const agreed = state.ending?.outcome === "consensus"
  const poll = pollsOf(state).at(-1)
  if (input.protocol === "discuss" && poll) {
    const { rows, leaders } = tally(poll)
    // Later rounds add only what is new, so an option's case is in the round that first backed it.
    const argued = (letter: string): Block[] => {
      const backers = ({ standings }: Poll): string[] =>
        standings.filter(({ votes }) => votes[0] === letter).map(({ seat }) => seat)
      const first = pollsOf(state).find((each) => backers(each).length > 0)
      return (first ? backers(first) : []).flatMap((seat) => [
        line(`Argued by ${seat}:`),
        prose(textOf(state, `round/${first?.round}/${seat}`) ?? ""),
      ])
    }
    const nameOf = (text: string): string =>
      buildsDraft(input) ? `${text === "yes" ? "Adopt" : "Amend"} the joint plan` : text
    return {
      options: poll.choices.map(({ letter, text }) => {
        const backers = rows.find((row) => row.letter === letter)?.backers.join(", ") ?? "no seat"
        return { name: nameOf(text), reasons: [...argued(letter), line(`At the end it was backed by ${backers}.`)] }
      }),
      outcome: `${agreed ? `Chosen option: "${nameOf(leaders[0]?.text ?? "")}", because the seats agreed on it.` : "No option was chosen: the seats did not agree."} ${agreementLine(poll, input.threshold)}`,
      dissent: dissentOf(state, input).map(
        ({ seat, choice, argument }) => `${seat} (${modelsOf(state, seat)}) holds to "${nameOf(choice)}": ${argument}`,
      ),
    }
  }
  if (input.protocol === "panel" && input.workflow === "blind_review") {
    const options = rankingOf(state, input).map(({ plan, model, rank, score }) => ({
      name: `Plan ${plan}, by ${model}`,
      reasons: [line(`Ranked ${rank}, with ${score.toFixed(1)} of 10.`)],
    }))
    return {
      options,
      outcome: 'Chosen option: "the combined plan", because it takes the best of those ranked.',
      dissent: [],
    }
  }
  return {
    options: [{ name: "The answer below", reasons: [] }],
    outcome: agreed
      ? 'Chosen option: "The answer below", because every remaining reviewer approved it.'
      : "The answer below is a proposal. No group has approved it.",
    dissent: openObjections(state).map(({ seat, reason }) => `${seat} (${modelsOf(state, seat)}): ${reason}`),
  }
}

/** A decision record in MADR form. Its status is always "proposed": accepting it is for people. */
export function toAdr(state: RunState): string {
  const verdict = textOf(state, state.ending?.result)
  if (!verdict)
    throw new Refusal(
      `Run ${state.id} has no verdict to record. ${state.ending ? "Export a code review as md or sarif." : "Resume it first."}`,
    )
  const { topic, context, notes, seats } = state.input
  const { options, outcome, dissent } = recordOf(state)
  const consulted = seats.map(({ name }) => oneLine(`${name} (${modelsOf(state, name)})`))
  const head = `---\nstatus: proposed\ndate: ${new Date(state.createdAt).toISOString().slice(0, 10)}\nconsulted: ${JSON.stringify(consulted)}\n---\n\n`
  const body = toMarkdown([
    heading(1, oneLine(topic, 120)),
    ...section("Context and Problem Statement", ...[topic, context, ...notes].filter(Boolean).map(prose)),
    ...section("Considered Options", bullets(options.map(({ name }) => name))),
    ...section("Decision Outcome", line(outcome), prose(verdict)),
    ...section(
      "Pros and Cons of the Options",
      ...options.flatMap(({ name, reasons }) => (reasons.length ? [heading(3, name), ...reasons] : [])),
    ),
    ...section(
      "More Information",
      line(
        `Models wrote this in run ${state.id}, which ended as ${standingOf(state)}.${isProvisional(state) ? " A seat failed along the way." : ""} \`moot replay ${state.id}\` shows every turn.`,
      ),
      ...(dissent.length ? [heading(3, "Dissent"), bullets(dissent)] : []),
    ),
  ])
  return head + body
}
