// Runs in each OpenCode client, and notes which session it shows and which it began.
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"

const state = process.env.XDG_STATE_HOME?.startsWith("/") ? process.env.XDG_STATE_HOME : `${homedir()}/.local/state`
const folder = `${state}/selfid/clients`
const file = `${folder}/${process.pid}.json`
const LOOK_MS = 100
const OPENING_MS = 600 // a client shows a session that it began this soon after the server made it

// OpenCode 2 may load the plugin twice, or again, in one process.
const note = (globalThis[Symbol.for("selfid.note")] ??= { session: null, created: [] })

function watch(shownId, describe) {
  let written
  let lastLook = Date.now()
  const look = () => {
    const id = shownId()
    const session = id && describe(id)
    if (id && !session) return // it is still being loaded
    if (!session?.parentID) note.session = id ?? null // a subagent's page leaves its parent in view
    const isNew = session && !session.parentID && session.time.created > lastLook - OPENING_MS
    if (isNew && !note.created.includes(id)) note.created.push(id)
    lastLook = Date.now()
    const text = JSON.stringify(note)
    if (text === written) return
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeFileSync(`${file}.new`, text, { mode: 0o600 })
    renameSync(`${file}.new`, file)
    written = text
  }
  const timer = setInterval(() => quietly(look), LOOK_MS).unref()
  return () => {
    clearInterval(timer)
    quietly(() => rmSync(file)) // a note that nobody keeps up would mislead
  }
}

function quietly(act) {
  try {
    act()
  } catch {} // an error here must not reach the user's screen
}

export default {
  id: "selfid.tui",
  // OpenCode 2
  setup: (context) =>
    watch(
      () => context.ui.router.current().sessionID,
      (id) => context.data.session.get(id),
    ),
  // OpenCode 1
  async tui(api) {
    const stop = watch(
      () => api.route.current.params?.sessionID,
      (id) => api.state.session.get(id),
    )
    api.lifecycle.onDispose(stop)
  },
}
