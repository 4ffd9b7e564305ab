import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { parse } from "jsonc-parser"
import * as v from "valibot"
import { deriveSyntax } from "../lib/commands/syntax.ts"
import { composeSchema } from "../lib/config/parts.ts"
import { registry } from "../lib/features/index.ts"
import { REPO, scratch } from "./support/scratch.ts"
import { SCHEMA_FILE, schemaText } from "./support/write-schema.ts"

const read = (path) => readFileSync(resolve(REPO, path), "utf8")
const files = (pattern) => [...new Bun.Glob(pattern).scanSync(REPO)]

function lint(sources) {
  const config = { ...JSON.parse(read("biome.json")), vcs: { enabled: false } }
  const cwd = scratch({ "biome.json": config, ...sources })
  const { exitCode, stderr } = Bun.spawnSync([join(REPO, "node_modules/.bin/biome"), "lint"], { cwd })
  return exitCode === 1 ? stderr.toString() : "It passed."
}

test.each([
  ["lib/engine/x.ts", "../features/index.ts"],
  ["lib/log/x.ts", "../engine/run.ts"],
  ["lib/render/html/x.ts", "../../commands/define.ts"],
  ["lib/hosts/cli/x.ts", "../../features/lab/start.ts"],
  ["lib/features/lab/x.ts", "../../hosts/cli/shell.ts"],
  ["lib/features/lab/x.ts", "../../engine/run/run.ts"],
  ["lib/commands/x.ts", "../engine/run/run.ts"],
  ["lib/tools/x.ts", "../inputs/wanted.ts"],
  ["lib/features/lab/x.ts", "../review/start.ts"],
  ["lib/features/review/memory/x.ts", "../../lab/start.ts"],
])("the linter refuses an import in %s of %s", (file, target) => {
  expect(lint({ [file]: `export const later = () => import("${target}")\n` })).toContain("noRestrictedImports")
})

test("the linter refuses a circle in the engine, even one of types", () => {
  const importing = (own, other) => `import type { ${other} } from "./${other}.ts"\nexport type ${own} = ${other}[]\n`
  expect(lint({ "lib/engine/A.ts": importing("A", "B"), "lib/engine/B.ts": importing("B", "A") })).toContain(
    "noImportCycles",
  )
})

test("the published JSON Schema is the one that the code checks against", () =>
  expect(read(SCHEMA_FILE)).toBe(schemaText))

test("the manual's table of settings has every key with its default", () => {
  const rows = [...read("docs/settings.md").matchAll(/^\| `([\w.]+)` \| `([^`]+)` \|/gm)].map(([, key, value]) => [
    key,
    parse(value),
  ])
  const isGroup = (value) => value?.constructor === Object && Object.keys(value).length > 0
  const defaults = Object.entries(v.parse(composeSchema(registry.features), {})).flatMap(([key, value]) =>
    isGroup(value) ? Object.entries(value).map(([inner, leaf]) => [`${key}.${inner}`, leaf]) : [[key, value]],
  )
  expect(Object.fromEntries(rows)).toEqual(Object.fromEntries(defaults))
})

test("the manual's table of commands has every verb with its flags", () => {
  const rows = read("docs/commands.md").split("\n")
  const missing = [...registry.verbs].flatMap(([verb, command]) => {
    const { flags } = deriveSyntax(command)
    const row = rows.find((line) => line.startsWith(`| \`${verb}`)) ?? ""
    return [
      verb,
      ...Object.keys(flags)
        .filter((flag) => !["json", "dry-run", "background", "no-chat"].includes(flag))
        .map((flag) => `--${flag}`),
    ]
      .filter((word) => !row.includes(word))
      .map((word) => `${verb}: ${word}`)
  })
  expect(missing).toEqual([])
})

test("the manual's links lead to a page, and to a heading of it", () => {
  const anchorOf = (title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-")
  const leads = (file, [, target, anchor]) => {
    const path = target ? join(REPO, dirname(file), target) : join(REPO, file)
    return (
      existsSync(path) &&
      (!anchor ||
        read(path)
          .match(/(?<=^#+ ).*/gm)
          .map(anchorOf)
          .includes(anchor))
    )
  }
  const broken = ["README.md", "CHANGELOG.md", ...files("docs/*.md")].flatMap((file) =>
    [...read(file).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter((link) => !leads(file, link))
      .map(([link]) => `${file}: ${link}`),
  )
  expect(broken).toEqual([])
})
