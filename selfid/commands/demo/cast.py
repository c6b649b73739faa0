"""The demo's processes: a seat, the daemon that the first seat starts, and the command that it runs."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

from selfid.commands.claim import claim
from selfid.commands.whoami import whoami

THIS = [sys.executable, "-P", "-m", "selfid.commands.demo.cast"]


def seat(name: str, folder: str) -> None:
    claim(name)
    address = os.path.join(folder, "daemon")
    if not os.path.exists(address):
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(address)
            listener.listen()
            # Outside the pane's foreground job, as a daemon started with `&` is.
            subprocess.Popen([*THIS, "daemon"], stdin=listener.fileno(), process_group=0)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(f"{name}\n".encode())
        draft = Path(folder, f"{name}.new")
        draft.write_bytes(connection.makefile("rb").read())
        draft.rename(Path(folder, name))
    signal.pause()


def daemon() -> None:
    launcher = os.getppid()
    with socket.socket(fileno=0) as listener:
        listener.settimeout(0.1)
        while os.getppid() == launcher:
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                continue
            with connection:
                name = connection.makefile().readline().strip()
                subprocess.run([*THIS, "command", name], stdin=subprocess.DEVNULL, stdout=connection.fileno())


def command(name: str) -> None:
    answer = whoami(name)
    print(os.environ["TMUX_PANE"], answer.pane.id if answer.pane else answer.status, sep="\n")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
