"""The first process of a spawned pane. It waits until its seat is placed, then becomes the command.

It is run as a script, with the spawner's socket as its argument. If the spawner fails or is killed, the
socket closes and so does the pane. The command and its variables come over that socket, so that no terminal
parses them and no process list shows them.
"""

import json
import os
import signal
import socket
import sys
from fnmatch import fnmatchcase


def without(patterns: list[str]) -> dict[str, str]:
    """This process's variables, without those that match."""
    return {name: value for name, value in os.environ.items() if not any(fnmatchcase(name, p) for p in patterns)}


def main(address: str) -> None:
    with socket.socket(socket.AF_UNIX) as spawner:
        try:
            spawner.connect(address)
            order = json.loads(spawner.makefile("rb").readline())
        except (OSError, ValueError):
            return
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        env = without(order["removed"]) | order["variables"] | {"PWD": order["folder"]}
        try:
            os.chdir(order["folder"])
            # Success closes the socket, which is how the spawner learns of it.
            os.execve(order["program"], order["argv"], env)
        except (OSError, ValueError) as error:
            spawner.sendall(str(getattr(error, "strerror", error)).encode())


if __name__ == "__main__":
    main(sys.argv[1])
