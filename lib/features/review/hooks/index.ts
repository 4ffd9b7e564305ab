import { Refusal } from "../../../base/refusal.ts"
import type { Context, Reply } from "../../../commands/command.ts"
import type { HookCall } from "../index.ts"

export async function hook(call: HookCall, context: Context): Promise<Reply> {
  const { action, remote } = call
  if (remote && action !== "pre-push") throw new Refusal(`Unexpected "${remote}". Only pre-push takes a remote.`)
  if (action === "install") return (await import("./install.ts")).installHooks(call, context)
  if (action === "uninstall") return (await import("./install.ts")).uninstallHooks(call, context)
  return (await import("./run.ts")).runHook(call, context)
}
