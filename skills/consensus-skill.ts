import { shell } from "../lib/cli/shell.ts"

await shell(["consensus", ...process.argv.slice(2)])
