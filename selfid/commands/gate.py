"""The first process of a spawned pane. It waits until its seat is placed, then becomes the command.

It is run as a script, with the spawner's socket as its argument. If the spawner fails or is killed, the
socket closes and so does the pane.
"""

import json
import os
import signal
import socket
import sys


def main(address: str) -> None:
    with socket.socket(socket.AF_UNIX) as spawner:
        try:
            spawner.connect(address)
            order = json.loads(spawner.makefile("rb").readline())
        except (OSError, ValueError):
            return
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        try:
            os.chdir(order["folder"])
            # Success closes the socket, which is how the spawner learns of it.
            os.execve(order["program"], order["argv"], os.environ | {"PWD": order["folder"]})
        except (OSError, ValueError) as error:
            spawner.sendall(str(getattr(error, "strerror", error)).encode())


if __name__ == "__main__":
    main(sys.argv[1])
