import { shell } from "./shell.ts"

await shell(process.argv.slice(2))
