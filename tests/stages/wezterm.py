"""WezTerm on a private socket: the stand-in, or the real `wezterm` that SELFID_TEST_WEZTERM names."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from tests.stages.base import SHELL, Stage, eventually
from tests.standins import wezterm as standin
from tests.standins.ptyhost import install, python_named

REAL_WEZTERM = os.environ.get("SELFID_TEST_WEZTERM")  # with wezterm-mux-server beside it
RECORDER = """\
#!/bin/sh
case " $* " in
*" --no-auto-start "*) ;;
*" cli "*) printf '%s\\n' "$*" >>{log} ;;
esac
exec {wezterm} "$@"
"""


class WeztermStage(Stage):
    """Each of the three panes has a tab of its own."""

    terminal = "wezterm"
    pane_variable = "WEZTERM_PANE"

    def __init__(self, home, name="main"):
        super().__init__(home, name)
        sockets = home.path / ".local/share/wezterm"
        sockets.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The first is where the command line looks when no variable names a socket.
        self.server = str(sockets / ("sock" if name == "main" else f"{name}.sock"))
        self._programs = home.path / "opt/wezterm"
        self._auto_start_log = self._programs / "auto-starts"
        self._process = None
        self._install_cli()

    def _install_cli(self):
        self._programs.mkdir(parents=True, exist_ok=True)
        wezterm = REAL_WEZTERM or str(install(self._programs / "wezterm", standin.cli))
        recorder = self.home.path / "bin/wezterm"
        recorder.write_text(RECORDER.format(log=self._auto_start_log, wezterm=shlex.quote(wezterm)))
        recorder.chmod(0o755)

    def _server_argv(self):
        if not REAL_WEZTERM:
            entry = install(self._programs / "serve", standin.mux_server)
            return [python_named(self._programs / "wezterm-mux-server"), "-IS", entry, self.server, *SHELL]
        config = self._programs / f"{self.name}.lua"
        config.write_text(
            f"return {{ unix_domains = {{{{ name = 'unix', socket_path = '{self.server}' }}}},\n"
            f"default_prog = {{ {', '.join(map(repr, SHELL))} }}, initial_cols = 160, initial_rows = 45 }}\n"
        )
        return [Path(REAL_WEZTERM).with_name("wezterm-mux-server"), "--config-file", config]

    def run_cli(self, *args, **options):
        argv = ["wezterm", "cli", "--no-auto-start", *args]
        return self.home.run(*argv, WEZTERM_UNIX_SOCKET=self.server, **options)

    def cli(self, *args):
        outcome = self.run_cli(*args)
        assert outcome.code == 0, outcome.err
        return outcome.out

    def calls_that_could_start_a_server(self):
        return self._auto_start_log.read_text().splitlines() if self._auto_start_log.exists() else []

    def rows(self):
        return {str(row["pane_id"]): row for row in json.loads(self.cli("list", "--format=json"))}

    def start(self):
        self._process = subprocess.Popen(
            self._server_argv(),
            env=self.home.env,
            cwd=self.home.path,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
        eventually(lambda: '"pane_id"' in self.run_cli("list", "--format=json").out, "WezTerm's first pane")
        self.panes = ["0", self.cli("spawn", "--pane-id=0"), self.cli("spawn", "--pane-id=0")]

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            Path(self.server).unlink(missing_ok=True)

    def server_pid(self):
        return self._process.pid

    def add_pane(self):
        return self._open("spawn", self.live_panes()[0])

    def split(self, pane):
        """Add a pane to the tab of `pane`."""
        return self._open("split-pane", pane)

    def _open(self, verb, beside):
        pane = self.cli(verb, f"--pane-id={beside}")
        self.run_cli("activate-pane", f"--pane-id={self.panes[-1]}")  # a test may have closed it
        return pane

    def type(self, pane, line):
        self.cli("send-text", f"--pane-id={pane}", "--no-paste", "--", f"{line}\r")

    def screen(self, pane):
        return self.cli("get-text", f"--pane-id={pane}")

    def close(self, pane):
        self.cli("kill-pane", f"--pane-id={pane}")

    def live_panes(self):
        return sorted(self.rows(), key=int)

    def label(self, pane, text):
        self.cli("set-tab-title", f"--pane-id={pane}", "--", text)

    def label_of(self, pane):
        return self.rows()[pane]["tab_title"]
