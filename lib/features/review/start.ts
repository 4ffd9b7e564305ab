import type { Context, Reply } from "../../commands/command.ts"
import { withSubjectRead } from "./change/subject.ts"
import type { ReviewCall } from "./index.ts"
import { reviewOnce } from "./once.ts"

export async function startReview(given: ReviewCall, context: Context): Promise<Reply> {
  const call = await withSubjectRead(given, context.project)
  // Paths that say what to review are not attachments too.
  const attached = call === given ? context.attached : context.attached?.filter((wanted) => "bytes" in wanted)
  const own = { ...context, attached }
  return call.fix ? (await import("./fix.ts")).reviewAndFix(call, own) : reviewOnce(call, own)
}
