import { shell } from "../hosts/cli/shell.ts"

await shell(process.argv.slice(2))
