import { shell } from "../lib/hosts/cli/shell.ts"

await shell(["consensus", ...process.argv.slice(2)])
