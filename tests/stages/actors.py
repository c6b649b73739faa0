"""Processes that tests cast: a shared daemon, its client, and a holder of a PTY that nobody sees."""

import os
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


if __name__ == "__main__":
    {"serve": serve, "client": client, "hide": hide}[sys.argv[1]](*sys.argv[2:])
