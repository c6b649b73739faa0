export default function (pi) {
  // pi erases the arguments that other processes see, and selfid must not resume it without a limit that they set.
  const fields = { is_bare: process.argv.length <= 2 }
  const tell = (event, context) => announce(event, context.sessionManager.getSessionId(), fields)
  let started

  // pi is not made to wait here, since it drops a prompt that is submitted while a session starts.
  pi.on("session_start", (_, context) => void (started = tell("SessionStart", context)))
  pi.on("before_agent_start", async (event, context) => {
    await started
    const seat = await tell("BeforeRequest", context)
    if (seat) return { systemPrompt: `${event.systemPrompt}\n\n${seat}` }
  })
}
