"""Real tmux on a private socket."""

from tests.stages.base import SHELL, Stage, eventually, is_running


class TmuxStage(Stage):
    terminal = "tmux"
    pane_variable = "TMUX_PANE"

    def __init__(self, home, name="main"):
        super().__init__(home, name)
        self.server = str(home.path / f"{name}.sock")

    def tmux(self, *args, check=True):
        outcome = self.home.run("tmux", "-u", "-S", self.server, "-f", "/dev/null", *args)
        assert outcome.code == 0 or not check, outcome.err
        return outcome.out

    def start(self):
        self.tmux("new-session", "-d", "-s", "main", "-x", "160", "-y", "45", *SHELL)
        # tmux 3.2 gives the first window another size.
        self.tmux("resize-window", "-x", "160", "-y", "45", ";", "set", "-wu", "window-size")
        self.tmux("new-window", *SHELL, ";", "new-window", *SHELL)
        self.panes = self.live_panes()

    def stop(self):
        if pid := self.tmux("display", "-p", "#{pid}", check=False):
            self.tmux("kill-server", check=False)  # its last pane may have closed meanwhile
            eventually(lambda: not is_running(int(pid)), "tmux to end")

    def server_pid(self):
        return int(self.tmux("display", "-p", "#{pid}"))

    def add_pane(self):
        return self.tmux("new-window", "-d", "-P", "-F", "#{pane_id}", *SHELL)

    def type(self, pane, line):
        self.tmux("send-keys", "-t", pane, "-l", "--", line, ";", "send-keys", "-t", pane, "Enter")

    def screen(self, pane):
        return self.tmux("capture-pane", "-p", "-J", "-t", pane)

    def close(self, pane):
        self.tmux("kill-pane", "-t", pane)

    def live_panes(self):
        return list(dict.fromkeys(self.tmux("list-panes", "-a", "-F", "#{pane_id}").split()))

    def label(self, pane, text):
        self.tmux("set", "-p", "-t", pane, "@selfid_label", text)

    def label_of(self, pane):
        return self.tmux("show", "-pqv", "-t", pane, "@selfid_label")

    def session_of(self, pane):
        return self.tmux("show", "-pqv", "-t", pane, "@selfid_session")
