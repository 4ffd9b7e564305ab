import { afterAll, setDefaultTimeout } from "bun:test"
import { cleanUp } from "./scratch.ts"

setDefaultTimeout(90_000)
afterAll(cleanUp)
