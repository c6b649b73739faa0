// Runs in OpenCode's server. Before each request to the model it runs selfid's hook, and passes on the session's seat.
const parents = new Map()
const lastAsked = new Map()
const QUIET_MS = 10_000 // a session with no seat may have no pane either, and looking for one is slow

async function parentOf(session, describe) {
  try {
    if (!parents.has(session)) parents.set(session, (await describe(session)).parentID ?? "")
  } catch {} // an error in a plugin would fail the user's prompt
  return parents.get(session)
}

async function seatOf(session, describe) {
  if (!session || (await parentOf(session, describe)) !== "") return
  if (!told.has(session) && Date.now() - lastAsked.get(session) < QUIET_MS) return
  const event = lastAsked.has(session) ? "BeforeRequest" : "SessionStart"
  lastAsked.set(session, Date.now())
  return announce(event, session)
}

export default {
  id: "selfid",
  // OpenCode 2. OpenCode 1 calls this too, with less in the context.
  async setup(context) {
    await context.session?.hook?.("context", async (request) => {
      const seat = await seatOf(request.sessionID, (sessionID) => context.session.get({ sessionID }))
      if (seat) request.system.push({ type: "text", text: seat })
    })
  },
  // OpenCode 1
  async server({ client }) {
    const describe = async (id) => (await client.session.get({ path: { id } })).data
    return {
      async "shell.env"({ sessionID }, { env }) {
        if (!sessionID) return
        env.OPENCODE_SESSION_ID = sessionID
        env.OPENCODE_PARENT_SESSION_ID = (await parentOf(sessionID, describe)) ?? ""
      },
      async "experimental.chat.system.transform"({ sessionID }, { system }) {
        const seat = await seatOf(sessionID, describe)
        if (seat) system.push(seat)
      },
    }
  },
}
