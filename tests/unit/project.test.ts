import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { dirname, join, relative, resolve } from "node:path"
import { parse } from "jsonc-parser"
import { VERBS } from "../../lib/actions/verbs.ts"
import { merged } from "../../lib/config/layers.ts"
import { REPO } from "../support/scratch.ts"
import { SCHEMA_FILE, schemaText } from "../support/write-schema.ts"

const read = (path) => readFileSync(resolve(REPO, path), "utf8")
const files = (pattern) => [...new Bun.Glob(pattern).scanSync(REPO)]

test("imports point one way", () => {
  const layers = [
    ["rules", "replies", "features"],
    ["config", "log"],
    ["run"],
    ["protocols", "views", "workspace"],
    ["actions"],
    ["opencode", "cli", "tui"],
  ]
  const layerOf = (path) => layers.findIndex((folders) => folders.includes(path.split("/")[1]))
  const upwards = files("lib/**/*.ts").flatMap((file) =>
    [...read(file).matchAll(/(?:from |import\()"(\.[^"]+\.ts)"/g)]
      .map(([, specifier]) => relative(REPO, resolve(REPO, dirname(file), specifier)))
      .flatMap((target) => (layerOf(target) > layerOf(file) ? [`${file} imports ${target}`] : [])),
  )
  expect(upwards).toEqual([])
})

test("the published JSON Schema is the one that the code checks against", () =>
  expect(read(SCHEMA_FILE)).toBe(schemaText))

test("the manual's table of settings has every key with its default", () => {
  const rows = [...read("docs/settings.md").matchAll(/^\| `([\w.]+)` \| `([^`]+)` \|/gm)].map(([, key, value]) => [
    key,
    parse(value),
  ])
  const isGroup = (value) => value?.constructor === Object && Object.keys(value).length > 0
  const defaults = Object.entries(merged([])).flatMap(([key, value]) =>
    isGroup(value) ? Object.entries(value).map(([inner, leaf]) => [`${key}.${inner}`, leaf]) : [[key, value]],
  )
  expect(Object.fromEntries(rows)).toEqual(Object.fromEntries(defaults))
})

test("the manual's table of commands has every verb with its flags", () => {
  const rows = read("docs/commands.md").split("\n")
  const missing = Object.entries(VERBS).flatMap(([verb, { flags }]) => {
    const row = rows.find((line) => line.startsWith(`| \`${verb}`)) ?? ""
    return [
      verb,
      ...Object.keys(flags)
        .filter((flag) => flag !== "json")
        .map((flag) => `--${flag}`),
    ]
      .filter((word) => !row.includes(word))
      .map((word) => `${verb}: ${word}`)
  })
  expect(missing).toEqual([])
})

test("the manual's links lead somewhere", () => {
  const broken = ["README.md", ...files("docs/*.md")].flatMap((file) =>
    [...read(file).matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .map(([, target]) => join(dirname(file), target))
      .filter((path) => !existsSync(join(REPO, path))),
  )
  expect(broken).toEqual([])
})
