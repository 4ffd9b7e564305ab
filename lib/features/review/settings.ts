import * as v from "valibot"
import { fields, list } from "../../base/schema.ts"
import { defineSettings } from "../../config/parts.ts"
import { Flag, ModelList, Name, orNull, type Settings } from "../../config/schema.ts"
import { LAB_SETTINGS } from "../lab/settings.ts"

/** Of a review's findings, the gravest first. */
export const SEVERITIES = ["critical", "major", "minor"] as const

const RULES = "expected a file's name, or a list of names and of objects with file and paths"
const ScopedRules = fields({ file: Name, paths: list(Name, 100) })

const entries = {
  review: v.optional(
    fields({
      models: orNull(ModelList),
      rules: v.optional(
        v.nullable(v.union([Name, list(v.union([Name, ScopedRules], RULES), 100)], RULES)),
        "REVIEW.md",
      ),
      ignore: v.optional(list(Name, 1000), []),
      check: v.optional(v.picklist(["lone", "all"]), "lone"),
      fail_on: v.optional(v.picklist(SEVERITIES), "major"),
      auto: v.optional(Flag, false),
    }),
    {},
  ),
}
export type ReviewSettings = v.InferOutput<typeof entries.review>

export const REVIEW_SETTINGS = defineSettings({
  entries,
  listModels: (settings) => reviewSettings(settings).models,
  // design-lab has code review among its workflows, so its file holds for both.
  foreign: LAB_SETTINGS.foreign,
})

export function reviewSettings(settings: Settings): ReviewSettings {
  return REVIEW_SETTINGS.read(settings).review
}
