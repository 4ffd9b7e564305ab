import { expect, test } from "bun:test"
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { inProcess } from "../support/in-process.ts"
import { REPO, scratch } from "../support/scratch.ts"
import { MOOT, start } from "../support/shell.ts"
import { hasTmux, terminal } from "../support/terminal.ts"

const SHELLS = {
  bash: { files: {}, command: ["bash"] },
  zsh: { files: { ".zshrc": "autoload -U compinit && compinit -u\n" }, command: ["zsh"] },
  // With this folder in place, fish does not read every manual page at its first start.
  fish: {
    files: { ".local/share/fish/generated_completions/x": "", ".config/fish/completions/x": "" },
    command: ["fish"],
  },
}
const installed = Object.keys(SHELLS).filter((name) => hasTmux && Bun.which(name))
if (installed.length < 3) console.warn("A shell is missing, so its completion is not tested.")

const manual = readFileSync(join(REPO, "docs/commands.md"), "utf8")

test.concurrent.each(installed)(
  "%s completes verbs, flags, presets, lists of models, run ids and files, set up as the manual says",
  async (name) => {
    const presets = { "z$(touch OWNED)": { agents: ["critic"] } }
    const models = ["scripted/alpha", "scripted/beta"]
    const t = inProcess({ files: { ".opencode/moot.json": { presets, models }, "notes.md": "" } })
    const { id } = await t.json("debate Which $(touch OWNED): a or b?")
    const HOME = scratch(SHELLS[name].files)
    symlinkSync(MOOT, join(HOME, "moot"))
    const env = { HOME, PATH: `${HOME}:${join(REPO, "node_modules/.bin")}:/usr/bin:/bin`, LANG: "C.UTF-8" }
    const setUp = manual.split("\n").find((line) => line.includes(`moot completion ${name}`) && line.includes("~/"))
    expect(await start(["bash", "-c", setUp], { cwd: HOME, env })).toMatchObject({ code: 0, err: "" })

    using screen = terminal(SHELLS[name].command, { cwd: t.root, env })
    await screen.sees(/[#$%>] *$/m)
    const cases = [
      ["moot deb", "moot debate "],
      ["moot help al", "moot help all"],
      ["moot debate --dr", "--dry-run"],
      ["moot debate --preset arch", "--preset architecture"],
      ["moot lab --workflow=bl", "--workflow=blind_review"],
      [`moot show ${id.slice(0, 3)}`, `show ${id}`],
      [`moot export --format html ${id.slice(0, 3)}`, `html ${id}`],
      [`moot followup --run ${id.slice(0, 3)}`, `--run ${id}`],
      ["moot ask --models scripted/alpha,s", "scripted/alpha,scripted/beta"],
      ["moot ask --models=scripted/beta,", "scripted/beta,scripted/alpha"],
      ["moot ask --file not", "--file notes.md"],
      ["moot debate --preset z", "z\\$\\(touch\\ OWNED\\)"],
    ]
    for (const [typed, completed] of cases) {
      screen.keys("-l", `${typed}\t`)
      await screen.sees(new RegExp(RegExp.escape(completed.trim())))
      screen.keys("C-e", "C-u", "C-l")
      await screen.sees(/^(?!.*moot [a-z])/s)
    }
    expect(existsSync(join(t.root, "OWNED"))).toBe(false)
  },
)
