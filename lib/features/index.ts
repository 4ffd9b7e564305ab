import { Registry } from "../commands/registry.ts"

/** One line for each feature, in the order of the help. */
const folders = await Promise.all([
  import("./discuss/index.ts"),
  import("./ricks/index.ts"),
  import("./lab/index.ts"),
  import("./solve/index.ts"),
  import("./review/index.ts"),
  import("./apply/index.ts"),
  import("./eval/index.ts"),
  import("./advisor/index.ts"),
  import("./followup/index.ts"),
  import("./history/index.ts"),
  import("./consensus/index.ts"),
  import("./setup/index.ts"),
])

export const registry = new Registry(folders.map(({ feature }) => feature))
