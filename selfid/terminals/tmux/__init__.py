"""tmux, through its command line. Labels and sessions are pane options; titles are left alone."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence

from selfid.errors import TerminalError
from selfid.model import Env, PaneRef, Session
from selfid.observed import HIDDEN, Listing, Pane
from selfid.system.processes import Process
from selfid.terminals import calls, tmux_listing
from selfid.terminals.base import Capabilities, bound_by
from selfid.terminals.tmux.windows import TmuxWindows
from selfid.terminals.tmux_listing import AGMSG_LABEL, LABEL, SESSION, VOUCHER, Row


class Tmux(TmuxWindows):
    name = "tmux"
    capabilities = Capabilities(
        proof="pid",
        label_scope="pane",
        writes_label=True,
        reports_session=True,
        spawns=True,
        sends=True,
        clears_session=True,
    )
    pane_id_pattern = r"%[0-9]+"

    _agmsg_panes: frozenset[str] = frozenset()  # those that the listing showed with agmsg's label

    @classmethod
    def named_by(cls, env: Env) -> PaneRef | None:
        address, _ = tmux_listing.instance(env)
        return PaneRef(cls.name, address, env.get("TMUX_PANE", "")) if address else None

    @classmethod
    def addresses_of(cls, server: Process, root: Process) -> Iterator[str]:
        # tmux ignores the pid in TMUX, and keeps a relative socket path as it was given.
        path, pid = tmux_listing.instance(root.env_hints)
        if pid == str(server.pid) and os.path.isabs(path):
            yield path
        yield from (path for path in map(server.absolute, bound_by(server)) if path is not HIDDEN)

    def list_panes(self, near: Process | None = None) -> Listing:
        if near is None:
            self._check_pulse()
        rows = self._early_rows()
        if near and (own := [row for row in rows or self._rows_near(near) if row["pane_pid"] == str(near.pid)]):
            listing = self._listing_of(own)
            if listing.panes:
                return listing._replace(complete=False)
        return self._listing_of(rows or self._rows(["-a"]))

    def _early_rows(self) -> list[Row]:
        """Empty where that call failed, since the ordinary one finds out why."""
        child = self.early.take(self.server) if self.early else None
        done = calls.finish(self.server, child, self.deadline) if child else None
        with calls.understood(self.server):
            return tmux_listing.rows_in(done.stdout, done.args) if done and done.returncode == 0 else []

    def _rows_near(self, root: Process) -> list[Row]:
        """One window is quicker to list than all of them, and the root's variable is seldom wrong."""
        hint = self.processes.pane_hint(root, "TMUX_PANE")
        try:
            return self._rows(["-t", hint]) if re.fullmatch(self.pane_id_pattern, hint) else []
        except TerminalError as error:
            if error.reason != "unreachable":
                raise
            return []

    def _rows(self, scope: list[str]) -> list[Row]:
        command = tmux_listing.list_panes(scope)
        output = self._run(command)
        with calls.understood(self.server):
            return tmux_listing.rows_in(output, command)

    def _listing_of(self, rows: list[Row]) -> Listing:
        if not rows:
            return Listing(self.server)
        with calls.understood(self.server):
            # Grouped sessions and linked windows list a pane several times; a dead pane keeps its old pid.
            live = {row["pane_id"]: row for row in rows if row["pane_dead"] == "0"}
            self._drop_inherited_labels(live, rows[0]["version"])
            self._agmsg_panes |= {pane_id for pane_id, row in live.items() if row[AGMSG_LABEL]}
            if os.path.isabs(rows[0]["socket_path"]) and os.path.exists(rows[0]["socket_path"]):
                self.address = rows[0]["socket_path"]
            panes = tuple(map(self._pane, live.values()))
            return Listing(self.server, self._if_in_sight(int(rows[0]["pid"]), panes), panes)

    def _if_in_sight(self, pid: int, panes: Sequence[Pane]) -> int | None:
        """In another PID namespace, the pid that the server gives as its own names some other process."""
        server = self.processes.get(pid)
        roots = (self.processes.get(pane.root) for pane in panes)
        is_it = server and (server.name.startswith("tmux") or any(root and root.parent == pid for root in roots))
        return pid if is_it else None

    def _check_pulse(self) -> None:
        """Stale sockets pile up, and a stopped server would cost the whole deadline: start no client for either."""
        if (server := self.server_process()) and server.stopped:
            raise calls.failure(self.server, "timeout")

    def _drop_inherited_labels(self, rows: dict[str, Row], version: str) -> None:
        doubtful = [
            (pane_id, option)
            for pane_id, row in rows.items()
            for option in (LABEL, AGMSG_LABEL)
            if row[option] and row[VOUCHER] != f"{pane_id} {row[option]}"
        ]
        if not doubtful:
            return
        # Each value is followed by a mark, since an unset option prints nothing at all.
        mark = tmux_listing.new_mark()
        asks = [
            [["show", "-pqv", "-t", self.checked_ref(pane_id).id, option], ["display", "-p", mark]]
            for pane_id, option in doubtful
        ]
        values = self._run_all(asks).split(f"{mark}\n")[:-1]
        for (pane_id, option), value in zip(doubtful, values, strict=True):
            rows[pane_id][option] = tmux_listing.as_stored(value.removesuffix("\n"), version)

    def _pane(self, row: Row) -> Pane:
        ref = self.checked_ref(row["pane_id"])
        instance = f"{self.address},{int(row['pid'])},{int(row['session_id'].lstrip('$'))}"
        return Pane(
            ref,
            int(row["pane_pid"]),
            {"TMUX": instance, "TMUX_PANE": ref.id},
            label=row[LABEL] or row[AGMSG_LABEL],
            title=row["pane_title"],
            session=row[SESSION],
            label_in_step=row[AGMSG_LABEL] in ("", row[LABEL]),
        )

    def version(self) -> str:
        return self._run(["display", "-p", "#{version}"]).strip()

    def foreground(self, pane: Pane) -> str | None:
        return self._describe(pane, "pane_current_command")

    def write_labels(self, labels: Sequence[tuple[Pane, str]]) -> None:
        writes = []
        for pane, label in labels:
            values = {LABEL: label, VOUCHER: label and f"{pane.ref.id} {label}"}
            if pane.ref.id in self._agmsg_panes:
                values[AGMSG_LABEL] = label
            writes.append([_set(pane, option, value) for option, value in values.items()])
        self._run_all(writes)

    def report_sessions(self, sessions: Sequence[tuple[Pane, Session | None]]) -> Mapping[PaneRef, str]:
        self._run_all([[_set(pane, SESSION, session.id if session else None)] for pane, session in sessions])
        return {}

    def write(self, pane: Pane, text: str) -> None:
        # From 3.7 tmux spells out escape bytes unless it is given -S. An older one rejects that, and then does nothing.
        done = self._paste_buffer(pane, text, "-drS")
        if re.search(r"(unknown|invalid|illegal) (flag|option)\W+S|usage: paste-buffer", done.stderr):
            done = self._paste_buffer(pane, text, "-dr")
        self._output(done)

    def paste(self, pane: Pane, text: str) -> None:
        # In copy mode tmux would leave out the brackets, and the program would take the text for keys.
        self._refuse_copy_mode(pane)
        if self._describe(pane, "pane_input_off") != "0":
            raise TerminalError("busy", f"{pane.ref} has its input off; run `tmux select-pane -e -t {pane.ref.id}`")
        self._output(self._paste_buffer(pane, text, "-drp"))

    def _paste_buffer(self, pane: Pane, text: str, flags: str) -> subprocess.CompletedProcess[str]:
        # Unlike send-keys, a buffer goes past copy mode and is not copied to synchronized panes.
        buffer = f"selfid-{os.urandom(6).hex()}"
        load, paste = ["load-buffer", "-b", buffer, "-"], ["paste-buffer", flags, "-b", buffer]
        return self._call(["has-session", "-t", pane.ref.id], load, [*paste, "-t", pane.ref.id], stdin=text)

    def screen(self, pane: Pane) -> str:
        shown = self._run(["display", "-p", "#{version}"], ["capture-pane", "-p", "-J", "-t", pane.ref.id])
        version, _, screen = shown.partition("\n")
        if re.fullmatch(r"3\.[01][a-z]?", version):  # these read nothing from a pane in copy mode
            self._refuse_copy_mode(pane)
        return screen

    def _refuse_copy_mode(self, pane: Pane) -> None:
        if self._describe(pane, "pane_in_mode") != "0":
            raise TerminalError("busy", f"{pane.ref} is in copy mode; press q there to end that, then send again")


def _set(pane: Pane, option: str, value: str | None) -> list[str]:
    # With -q a pane that has just closed does not stop the batch; the caller reads every write back.
    target = ["-t", pane.ref.id]
    return ["set", "-pq", *target, option, value] if value else ["set", "-pqu", *target, option]
