import { readFileSync } from "node:fs"
import { join, resolve } from "node:path"
import * as v from "valibot"

export interface Skill {
  name: string
  folder: string
}

export function skillNamed(name: string): Skill {
  return { name, folder: resolve(import.meta.dir, "../../../skills", name) }
}

export function readSkill({ folder }: Skill): { path: string; description: string; content: string } {
  const path = join(folder, "SKILL.md")
  const [, head = "", content = ""] = /^---\r?\n(.*?)\r?\n---\s*(.*)$/s.exec(readFileSync(path, "utf8")) ?? []
  return { path, content, ...v.parse(v.object({ description: v.string() }), Bun.YAML.parse(head)) }
}
