import { execFile } from "node:child_process"

const told = new Map() // what each session was last told of its seat

// Runs selfid's hook, and gives what the session should know of its seat, if anything. It never fails.
function announce(event, session, fields = {}) {
  return new Promise((resolve) => {
    const hook = execFile(HOOK[0], HOOK.slice(1), { timeout: 10_000 }, (_, reply) => {
      try {
        told.set(session, JSON.parse(reply).hookSpecificOutput.additionalContext)
      } catch {} // the hook prints nothing unless it has news
      resolve(told.get(session))
    })
    hook.stdin.on("error", () => {})
    hook.stdin.end(JSON.stringify({ hook_event_name: event, session_id: session, ...fields }))
  }).catch(() => told.get(session))
}
