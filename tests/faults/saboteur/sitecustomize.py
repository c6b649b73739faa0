"""On PYTHONPATH, this kills a Python program at a chosen point.

DIE_AT_STEP=N    SIGKILL just before its Nth terminal call, file operation, SQL write or use of a socket
DIE_AT_BYTE=N    SIGXFSZ when it writes past that offset of a file, which tears a commit in two
"""

import itertools
import os
import resource
import signal
import socket
import sqlite3
import sys

EVENTS = {"subprocess.Popen", "os.mkdir", "os.chmod", "os.rename", "os.remove", "fcntl.flock", "socket.bind"}
steps = itertools.count(1)
fatal_step = int(os.environ.get("DIE_AT_STEP", 0))


def step():
    if next(steps) == fatal_step:
        os.kill(os.getpid(), signal.SIGKILL)


def audit(event, arguments):
    if event in EVENTS or (event == "open" and arguments[2] & os.O_CREAT):
        step()


def trace_sql(statement):
    if statement.startswith(("BEGIN", "CREATE", "INSERT", "DELETE", "COMMIT")):
        step()


def connect(*arguments, connect=sqlite3.connect, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(trace_sql)
    return connection


def as_a_step(method):
    return lambda *arguments: step() or method(*arguments)


sys.dont_write_bytecode = True
sys.addaudithook(audit)
sqlite3.connect = connect
for name in ("accept", "sendall", "recv"):
    setattr(socket.socket, name, as_a_step(getattr(socket.socket, name)))

if fatal_byte := int(os.environ.get("DIE_AT_BYTE", 0)):
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (fatal_byte, fatal_byte))
