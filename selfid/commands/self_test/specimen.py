"""The processes that the self-test looks at. This file is run as a script, and imports nothing of selfid."""

import os
import socket
import subprocess
import sys


def root(report: str, path: str) -> None:
    """Lead a Unix session on the PTY and, when told, become a shell, as a pane's first process is."""
    os.login_tty(0)
    input()
    os.execv("/bin/sh", ["sh", "-c", '"$@"; :', "sh", sys.executable, "-IS", __file__, "listener", report, path])


def listener(report: str, path: str) -> None:
    """Listen in the foreground, beside a job in the background. Both end when the PTY is closed."""
    job = subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, process_group=0)
    assert job.stdin and job.stdout
    job.stdin.write(b"!")
    job.stdout.read(1)  # Popen can return before the system shows the new program's name and arguments
    with socket.create_server(path, family=socket.AF_UNIX) as unix, socket.create_server(("127.0.0.1", 0)) as tcp:
        os.write(int(report), f"{os.getpid()} {job.pid} {tcp.getsockname()[1]}".encode())
        accepted = [unix.accept()[0], tcp.accept()[0]]
        accepted[0].sendall(b"!")
        input()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
