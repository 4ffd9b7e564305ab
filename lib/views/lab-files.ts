import { type RunState, textOf } from "../log/fold.ts"
import type { PanelInput, ReviewInput } from "../log/inputs.ts"
import type { Artifacts } from "../workspace/artifacts.ts"
import { toMarkdown } from "./markdown.ts"
import { answerFile } from "./panel.ts"
import { resultBlocks } from "./result.ts"
import { titleBlocks } from "./sections.ts"
import { modelsOf } from "./stats.ts"

/* The lab's folder, as a projection of a run. */

type File = [name: string, text: string]

/** Each seat's replies. A repair takes the place of one that could not be read at all. */
function repliesBySeat(state: RunState, phase: string): File[] {
  const turns = [...state.turns.values()].filter((turn) => turn.phase === phase)
  return [...Map.groupBy(turns, ({ seat }) => seat)].flatMap(([seat, own]): File[] => {
    const texts = own.flatMap(({ key, outcome }) => {
      const replies = [textOf(state, key), textOf(state, `repair/${key}`)].filter((text) => text !== null)
      return outcome?.ok && outcome.reading ? replies : replies.slice(-1)
    })
    return texts.length ? [[seat, texts.join("\n\n---\n\n")]] : []
  })
}

function panelFiles(state: RunState, input: PanelInput): { files: File[]; models: object[] } {
  const { workflow, plans } = input
  if (workflow === "blind_review") {
    const nameOf = (label: string): string => `plan-${label.toLowerCase()}`
    const mapping = plans.map(({ label, model, author }) => [
      nameOf(label),
      { model, file: answerFile(input, author.name) },
    ])
    return {
      files: [
        ["blinds/mapping.json", JSON.stringify(Object.fromEntries(mapping), null, 2)],
        ...plans.map(({ label, text }): File => [`blinds/plans-blind/${nameOf(label)}.md`, text]),
        ...repliesBySeat(state, "scoring").map(([seat, text]): File => [`reviews/review-${seat}.md`, text]),
      ],
      models: plans.map(({ model, author }) => ({ model, file: answerFile(input, author.name) })),
    }
  }
  const answers = repliesBySeat(state, workflow)
  const authors = new Map([
    ...plans.map(({ author, model }): File => [author.name, model]),
    ...answers.map(([seat]): File => [seat, modelsOf(state, seat)]),
  ])
  return {
    files: [
      ...(workflow === "revise" ? [] : [["prompt.md", input.topic] satisfies File]),
      ...answers.map(([seat, text]): File => [answerFile(input, seat), text]),
    ],
    models: [...authors].map(([stem, model]) => ({ model, file: answerFile(input, stem) })),
  }
}

function reviewFiles(state: RunState, input: ReviewInput): { files: File[]; models: object[] } {
  const reviews = repliesBySeat(state, "review").map(([seat, text]) => ({
    seat,
    text,
    file: `reviews/code-review-${seat}.md`,
  }))
  const listed = [
    ...input.changes.map(({ path }) => path),
    ...input.leftOut.map(({ path, reason }) => `${path} (left out: ${reason})`),
  ]
  return {
    files: [
      // A review is no part of the next change.
      [".gitignore", "*"],
      ["context/review-request.md", input.topic],
      ["context/git-status.txt", input.status],
      ["context/diff.patch", input.changes.map(({ patch }) => patch).join("")],
      ["context/changed-files.txt", listed.join("\n")],
      ...reviews.map(({ file, text }): File => [file, text]),
    ],
    models: reviews.map(({ seat, file }) => ({ model: modelsOf(state, seat), file })),
  }
}

export function labFiles(state: RunState, input: PanelInput | ReviewInput): Artifacts {
  const { files, models } = input.protocol === "panel" ? panelFiles(state, input) : reviewFiles(state, input)
  files.push(["summary.md", toMarkdown([...titleBlocks(state), ...resultBlocks(state)])])
  return {
    files: new Map(files.map(([name, text]) => [name, text.endsWith("\n") ? text : `${text}\n`])),
    manifest: { run: state.id, workflow: input.protocol === "panel" ? input.workflow : "code_review", models },
    // Each blind review letters the plans afresh.
    outdates:
      input.protocol === "panel" && input.workflow === "blind_review"
        ? /^(?:reviews|blinds\/plans-blind)\/[^/]+\.md$/
        : undefined,
  }
}
