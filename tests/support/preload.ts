import { afterAll } from "bun:test"
import { cleanUp } from "./scratch.ts"

afterAll(cleanUp)
