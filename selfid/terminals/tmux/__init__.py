"""tmux, through its command line. Labels and sessions are pane options; titles are left alone."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence

from selfid.errors import TerminalError
from selfid.model import Env, PaneRef, Session
from selfid.observed import HIDDEN, Listing, Pane
from selfid.system.processes import Process
from selfid.terminals import calls
from selfid.terminals.base import Capabilities, bound_by
from selfid.terminals.tmux.windows import TmuxWindows

LABEL, SESSION, AGMSG_LABEL = "@selfid_label", "@selfid_session", "@agmsg_agent"
# A format cannot tell a pane's own option from an inherited one. This copy, "%ID LABEL", vouches for ours.
VOUCHER = "@selfid_pane"
COLUMNS = (
    *("pid", "socket_path", "version", "session_id", "pane_id", "pane_pid", "pane_dead", "pane_title"),
    *(LABEL, AGMSG_LABEL, VOUCHER, SESSION),
)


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
        address, pid = _instance(env)
        if not address or not pid.isdigit() or pid == "0":  # 0: another program posing as tmux
            return None
        return PaneRef(cls.name, address, env.get("TMUX_PANE", ""))

    @classmethod
    def addresses_of(cls, server: Process, root: Process) -> Iterator[str]:
        # tmux ignores the pid in TMUX, and keeps a relative socket path as it was given.
        path, pid = _instance(root.env_hints)
        if pid == str(server.pid) and os.path.isabs(path):
            yield path
        yield from (path for path in map(server.absolute, bound_by(server)) if path is not HIDDEN)

    def list_panes(self, near: Process | None = None) -> Listing:
        if near is None:
            self._check_pulse()
        elif re.fullmatch(self.pane_id_pattern, hint := self.processes.pane_hint(near, "TMUX_PANE")):
            # One window is quicker to list than all of them, and the root's variable is seldom wrong.
            try:
                listing = self._list(["-t", hint, "-f", f"#{{==:#{{pane_pid}},{near.pid}}}"])
            except TerminalError as error:
                if error.reason != "unreachable":
                    raise
            else:
                if listing.panes:
                    return listing._replace(complete=False)
        return self._list(["-a"])

    def _list(self, scope: list[str]) -> Listing:
        # Values may hold any separator that can be foreseen, line feeds included.
        mark = f"<{os.urandom(4).hex()}"
        output = self._run(["list-panes", *scope, "-F", mark + "".join(f"#{{{column}}}{mark}" for column in COLUMNS)])
        with calls.understood(self.server):
            rows = _rows(output, mark)
            if not rows:
                return Listing(self.server)
            # Grouped sessions and linked windows list a pane several times; a dead pane keeps its old pid.
            live = {row["pane_id"]: row for row in rows if row["pane_dead"] == "0"}
            self._drop_inherited_labels(live, mark, rows[0]["version"])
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

    def _drop_inherited_labels(self, rows: dict[str, dict[str, str]], mark: str, version: str) -> None:
        doubtful = [
            (pane_id, option)
            for pane_id, row in rows.items()
            for option in (LABEL, AGMSG_LABEL)
            if row[option] and row[VOUCHER] != f"{pane_id} {row[option]}"
        ]
        if not doubtful:
            return
        # Each value is followed by a mark, since an unset option prints nothing at all.
        asks = [
            [["show", "-pqv", "-t", self.checked_ref(pane_id).id, option], ["display", "-p", mark]]
            for pane_id, option in doubtful
        ]
        values = self._run_all(asks).split(f"{mark}\n")[:-1]
        for (pane_id, option), value in zip(doubtful, values, strict=True):
            rows[pane_id][option] = _as_stored(value.removesuffix("\n"), version)

    def _pane(self, row: dict[str, str]) -> Pane:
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


def _instance(env: Env) -> tuple[str, str]:
    """TMUX is "SOCKET,PID,SESSION", and the socket's path may hold commas."""
    parts = env.get("TMUX", "").rsplit(",", 2)
    return (parts[0], parts[1]) if len(parts) == 3 else ("", "")


def _set(pane: Pane, option: str, value: str | None) -> list[str]:
    # With -q a pane that has just closed does not stop the batch; the caller reads every write back.
    target = ["-t", pane.ref.id]
    return ["set", "-pq", *target, option, value] if value else ["set", "-pqu", *target, option]


def _rows(output: str, mark: str) -> list[dict[str, str]]:
    before, *cells = output.split(mark)
    width = len(COLUMNS) + 1  # a row's last cell is its line feed
    if before or len(cells) % width:
        raise ValueError(output)
    if cells:
        _, *cells = _as_stored(output, cells[COLUMNS.index("version")]).split(mark)
    return [dict(zip(COLUMNS, cells[at : at + width], strict=False)) for at in range(0, len(cells), width)]


def _as_stored(printed: str, version: str) -> str:
    """tmux 3.4 alone puts a backslash before what looks like a variable."""
    return re.sub(r"\\(?=\$[A-Za-z_{])", "", printed) if version == "3.4" else printed
