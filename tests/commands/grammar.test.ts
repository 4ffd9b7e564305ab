import { expect, test } from "bun:test"
import { parseCall } from "../../lib/commands/grammar.ts"
import { deriveSyntax } from "../../lib/commands/syntax.ts"
import { registry } from "../../lib/features/index.ts"

const debate = (source) => parseCall(source, deriveSyntax(registry.verb("debate")))

test("flags come first, and the text is taken as typed", () => {
  const topic = `Isn't "it" --rounds 9,\n  really?`
  expect(debate(`--rounds 2 --option "Use A" --option='B b' --models a/b, c/d ${topic}`)).toEqual({
    rounds: 2,
    options: ["Use A", "B b"],
    models: ["a/b", "c/d"],
    topic,
  })
  expect(debate(`"Tabs" or 'spaces'`).topic).toBe(`"Tabs" or 'spaces'`)
  expect(debate("-- --force: is it safe?").topic).toBe("--force: is it safe?")
})

test("in a shell, flags may also come last", () => {
  expect(debate(["Tabs or spaces?", "--rounds", "1", "--json"])).toEqual({
    topic: "Tabs or spaces?",
    rounds: 1,
    json: true,
  })
  expect(debate(["Tabs", "or", "spaces", "--rounds", "1"])).toEqual({ topic: "Tabs or spaces", rounds: 1 })
  expect(debate(["is", "--json", "safe"]).topic).toBe("is --json safe")
  expect(debate(["is", "git", "push", "--force", "safe"]).topic).toBe("is git push --force safe")
})

test("flags stand on either side of a run's name", () => {
  expect(parseCall("--at 2 last --note 'a fact'", deriveSyntax(registry.verb("fork")))).toEqual({
    at: "2",
    run: "last",
    note: "a fact",
  })
})

test.each([
  ["--round 2 x", /Unknown flag "--round".*--rounds/],
  ["--rounds many x", /needs a number/],
  ["--preset", /needs a value/],
  ["--preset --rounds 2 x", /needs a value/],
  ["--constructor x", /Unknown flag/],
])("%s is refused", (line, message) => expect(() => debate(line)).toThrow(message))
