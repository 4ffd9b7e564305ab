import { readFileSync } from "node:fs"
import { join, resolve } from "node:path"
import * as v from "valibot"
import type { Feature } from "../config/schema.ts"

export interface Skill {
  name: string
  feature: Feature
  folder: string
}

const skill = (name: string, feature: Feature): Skill => ({
  name,
  feature,
  folder: resolve(import.meta.dir, "../../skills", name),
})

export const SKILLS: Skill[] = [
  skill("design-lab", "lab"),
  ...["consensus-voting", "consensus-deliberation", "extract-votes", "extract-positions"].map((name) =>
    skill(name, "skills"),
  ),
]

export function readSkill({ folder }: Skill): { path: string; description: string; content: string } {
  const path = join(folder, "SKILL.md")
  const [, head = "", content = ""] = /^---\r?\n(.*?)\r?\n---\s*(.*)$/s.exec(readFileSync(path, "utf8")) ?? []
  return { path, content, ...v.parse(v.object({ description: v.string() }), Bun.YAML.parse(head)) }
}
