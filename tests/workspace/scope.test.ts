import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { pathsIn } from "../../lib/workspace/git.ts"
import { inScope, pathspecsOf } from "../../lib/workspace/sources/scope.ts"
import { commitAll, git, scratch } from "../support/scratch.ts"

const FILES = [
  "a.ts",
  ".env.ts",
  "src/a.ts",
  "src/b.md",
  "src/.hidden/a.ts",
  "src/lib/ü b.ts",
  "src2/a.ts",
  "[id]/a.ts",
]
const PIECES = ["**", "*", "*.ts", "?.ts", "[ab].*", "[!a]*", "a.ts", "src", "lib", ".*", "s*"]

test("a list in memory gives the files that git gives for the same scope", async () => {
  const root = commitAll(scratch(Object.fromEntries(FILES.map((file) => [file, ""]))))
  const glob = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join("/"))
  const scope = fc.record({ path: fc.constantFrom("", "src", "[id]"), globs: fc.array(glob, { maxLength: 2 }) })
  const agreesWithGit = ({ path, globs }) => {
    const listed = pathsIn(git(root, "ls-files", "-z", "--", ...pathspecsOf(path, globs)))
    expect(inScope(FILES, { path, globs }).sort()).toEqual(listed.sort())
  }
  await fc.assert(fc.property(scope, agreesWithGit), { seed: 1, numRuns: 200 })
})
