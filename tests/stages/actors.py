"""Processes that tests cast: a shared daemon and its client, holders of a PTY, and starters of a Unix session."""

import os
import shlex
import socket
import socketserver
import subprocess
import sys
from contextlib import suppress


class RunRequest(socketserver.StreamRequestHandler):
    def handle(self):
        line = self.rfile.readline().decode()
        subprocess.run(line, shell=True, stdin=subprocess.DEVNULL, start_new_session=True)


def serve(path):
    with socketserver.ThreadingUnixStreamServer(path, RunRequest) as server:
        server.serve_forever()


def client(path, *words):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        connection.sendall(" ".join(words).encode() + b"\n")
        connection.recv(1)


def hide(*argv):
    child, master = os.forkpty()
    if child == 0:
        os.execvp(argv[0], argv)
    with suppress(OSError):
        while os.read(master, 65536):
            pass
    os.waitpid(child, 0)


def relay(*argv):
    """Run a command under `script`, whose arguments differ between the two systems."""
    words = ["/dev/null", *argv] if sys.platform == "darwin" else ["-c", shlex.join(argv), "/dev/null"]
    os.execvp("script", ["script", "-q", *words])


def detach(*argv):
    """Start a command in a Unix session of its own, once it has no parent but init."""
    starter = os.getpid()
    reader, writer = os.pipe()
    if os.fork() == 0:
        os.setsid()
        os.close(writer)
        while os.getppid() == starter:
            os.sched_yield()
        os.execvp(argv[0], argv)
    os.close(writer)
    os.read(reader, 1)  # a hangup must not find the child still on this tty


def own_session(*argv):
    sys.exit(subprocess.call(argv, start_new_session=True))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
