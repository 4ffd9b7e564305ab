import { debater, isSeat, isVerdict } from "./scripts.ts"

/** A debate whose second round streams its first words, then waits until the test opens the gate. */
export function gatedDebate(words = "Still **thinking** it over") {
  const gate = Promise.withResolvers()
  async function* pieces(call) {
    yield `${words}, says ${call.seat}.\n\n`
    await gate.promise
    yield debater()(call)
  }
  const script = (call) =>
    isSeat(call) && call.round === 2 && !isVerdict(call) ? { pieces: pieces(call) } : debater()(call)
  return { script, open: gate.resolve }
}
