import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { HOSTS } from "../support/hosts.ts"
import { realHost } from "../support/real-host.ts"
import { commitAll } from "../support/scratch.ts"
import { generateTask } from "../support/solving.ts"

const task = generateTask()
const { source, tests, command } = task.runner

function solvingHost(version, script, models, files) {
  const settings = { models, sandbox: { test: command } }
  return realHost(version, { script, settings, files: { ...task.files, ...files }, prepare: commitAll })
}

describe.each(HOSTS)("OpenCode %d", (version) => {
  test("models edit, write and run, the tests pick, and the chat's own model has none of those tools", async () => {
    const script = ({ phase, model, results }) => {
      if (phase !== "work") return "Hello."
      const patch = task.patches[model === "alpha" ? "the lower half" : "right"]
      const steps = [
        [
          ["moot_edit", { path: source, old: task.files[source].trim(), new: patch[source].trim() }],
          ["moot_write", { path: tests, content: patch[tests] }],
        ],
        undefined,
        [["moot_run", { command }]],
      ]
      return steps[results.length] ? { tools: steps[results.length] } : `It gave ${results.at(-1).slice(-8)}`
    }
    const s = await solvingHost(version, script, ["scripted/alpha", "scripted/beta"])
    await s.chat.say("Hello")
    expect(s.calls[0].tools.filter((tool) => /^moot_(?:edit|write|run)/.test(tool))).toEqual([])
    expect(await s.chat.command("moot", `solve ${task.topic}`)).toMatch(/Winner: candidate 2.*exit 0.*Tests of 1/s)
    await s.chat.command("moot", "apply")
    expect(readFileSync(join(s.root, source), "utf8")).toBe(task.patches.right[source])
  })

  test("a model with a small window works on past it, and no request outgrows it", async () => {
    let reads = 0
    const script = ({ results }) => {
      if (reads++ < 12) return { tools: [["moot_read", { path: "long.txt" }]] }
      const mend = ["moot_write", { path: source, content: task.patches.right[source] }]
      return results.at(-1)?.startsWith("Wrote") ? "Done." : { tools: [mend] }
    }
    const s = await solvingHost(version, script, ["scripted/small"], { "long.txt": "some words\n".repeat(300) })
    await s.chat.command("moot", `solve --models small ${task.topic}`)
    expect([s.summary().outcome, s.run().turns.size > 1]).toEqual(["solved", true])
    expect(Math.max(...s.calls.map(({ bytes }) => bytes / 4))).toBeLessThan(8000)
  })
})
