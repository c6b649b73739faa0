"""Real sshd on loopback. Each host has its own HOME, keys and tmux server."""

import json
import os
import pwd
import shlex
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.stages.base import SHELL, Home, eventually
from tests.stages.tmux import TmuxStage

LOOPBACK = "127.0.0.1"
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")


def _real_uid():
    """Under scripts/isolated, an ordinary user only looks like root."""
    with suppress(FileNotFoundError):
        match Path("/proc/self/uid_map").read_text().split():
            case [_, outside, "1"]:
                return int(outside)
    return os.getuid()


USER = pwd.getpwuid(_real_uid())


def _launcher():
    if os.getuid() != USER.pw_uid:  # sshd would try to drop privileges that it does not have
        return ["unshare", f"--map-user={USER.pw_uid}", f"--map-group={USER.pw_gid}"]
    if USER.pw_uid == 0:  # as root, sshd needs this folder, which its service makes at boot
        os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
    return []


def make_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def append(path, text):
    with path.open("a") as file:
        file.write(text)


class RemoteTmux(TmuxStage):
    """Started over ssh, so that it runs as the same user as the requests do."""

    def __init__(self, host):
        super().__init__(host.home)
        self.host = host

    def start(self):
        first = ["tmux", "-u", "-S", self.server, "-f", "/dev/null", "new-session", "-d", "-x", "160", *SHELL]
        started = self.host.run(shlex.join([*first, ";", "new-window", *SHELL, ";", "new-window", *SHELL]))
        assert started.code == 0, started.err
        self.panes = self.live_panes()


class SshHost:
    def __init__(self, fleet, name, home, settings):
        self.fleet, self.name, self.home = fleet, name, home
        self.key = make_key(home.path / "host_key")
        self.authorized_keys = home.path / "authorized_keys"
        self.authorized_keys.write_text(fleet.key)
        self.log = home.path / "sshd.log"
        self._pid_file = home.path / "sshd.pid"
        variables = " ".join(f'"{name}={value}"' for name, value in home.env.items())
        (home.path / "sshd_config").write_text(
            f"""{settings}
            ListenAddress {LOOPBACK}
            HostKey {home.path}/host_key
            PidFile {self._pid_file}
            AuthorizedKeysFile {self.authorized_keys}
            PasswordAuthentication no
            KbdInteractiveAuthentication no
            PermitUserRC no
            StrictModes no
            UsePAM no
            SetEnv {variables}
            """
        )
        eventually(self._start, "a free port")

    def _start(self):
        """False where something else took the port first."""
        with socket.socket() as probe:
            probe.bind((LOOPBACK, 0))
            self.port = probe.getsockname()[1]
        self.log.write_text("")
        started = self.home.run(
            *_launcher(), SSHD, "-f", self.home.path / "sshd_config", "-E", self.log, "-p", self.port
        )
        assert started.code == 0, started.err + self.log.read_text()
        eventually(lambda: self._pid() or "Cannot bind" in self.log.read_text(), "sshd")
        return self._pid()

    def _pid(self):
        return int(self._pid_file.read_text() or 0) if self._pid_file.exists() else 0

    def stop(self):
        if pid := self._pid():
            os.kill(pid, signal.SIGTERM)
            eventually(lambda: not self._pid_file.exists(), "sshd to end")

    def run(self, line):
        return self.fleet.home.run("ssh", self.name, line)

    def logins(self):
        return self.log.read_text().count("Accepted publickey")

    def ref(self, pane):
        return f"ssh:{self.name}:{self.tmux.ref(pane)}"

    def seat(self, name, pane):
        """Place a seat without going through the host under test's ssh."""
        placed = self.home.selfid("label", name, "--pane", self.tmux.ref(pane))
        assert placed.code == 0, placed.err

    def replace_selfid(self, body):
        self.fleet.configure(self.name, command=script(self.home.path / "bin/other-selfid", body))

    def reply_with(self, reply):
        """Answer every request with this object, or with this text in its place."""
        canned = self.home.path / "reply"
        canned.write_text(f"\nselfid-reply {reply if isinstance(reply, str) else json.dumps(reply)}\n")
        self.replace_selfid(f"cat {canned}")


class Fleet(ExitStack):
    """The hosts that one operator's HOME knows, in its ssh config and in selfid's."""

    def __init__(self, home):
        super().__init__()
        self.home, self.entries = home, {}
        self.key = make_key(home.path / "user_key")
        self.known_hosts = home.path / "known_hosts"
        self.ssh_config = home.path / "ssh_config"
        self.ssh_config.write_text(
            f"""HostName {LOOPBACK}
            User {USER.pw_name}
            IdentityFile {home.path}/user_key
            IdentityAgent none
            UserKnownHostsFile {self.known_hosts}
            GlobalKnownHostsFile /dev/null
            KexAlgorithms curve25519-sha256
            """
        )
        # OpenSSH finds its config through the password file, not through HOME.
        script(home.path / "bin/ssh", f'exec {shutil.which("ssh")} -F {self.ssh_config} "$@"')

    def add(self, name, tmux=False, settings="", **entry):
        host = SshHost(self, name, self.enter_context(Home()), settings)
        self.callback(host.stop)
        append(self.known_hosts, f"[{LOOPBACK}]:{host.port} {host.key}")
        self.set_ssh(name, f"Port {host.port}")
        self.configure(name, **entry)
        if tmux:
            host.tmux = self.enter_context(RemoteTmux(host))
        return host

    def add_port(self, name, listening, **entry):
        """A port of ours that refuses connections, or takes them and says nothing."""
        port = self.enter_context(socket.socket())
        port.bind((LOOPBACK, 0))
        if listening:
            port.listen()
        self.set_ssh(name, f"Port {port.getsockname()[1]}")
        self.configure(name, **entry)

    def set_ssh(self, name, *options):
        append(self.ssh_config, "\n".join([f"Host {name}", *options, ""]))

    def configure(self, name, **entry):
        self.entries[name] = self.entries.get(name, {"ssh": name}) | entry
        self._save()

    def remove(self, name):
        del self.entries[name]
        self._save()

    def _save(self):
        self.home.configure(json.dumps({"host_deadline": 60, "hosts": self.entries}))

    def states(self):
        listed = self.home.selfid("hosts", "--json")
        assert listed.code == 0, listed.err
        return {state["host"].removeprefix("ssh:"): state for state in listed.json["hosts"]}
