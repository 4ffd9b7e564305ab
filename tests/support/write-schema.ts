import { join } from "node:path"
import { toJsonSchema } from "@valibot/to-json-schema"
import { composeSchema } from "../../lib/config/parts.ts"
import { registry } from "../../lib/features/index.ts"

export const SCHEMA_FILE = join(import.meta.dir, "../../moot.schema.json")
export const schemaText = `${JSON.stringify(toJsonSchema(composeSchema(registry.features), { errorMode: "ignore" }), null, 2)}\n`

if (import.meta.main) await Bun.write(SCHEMA_FILE, schemaText)
