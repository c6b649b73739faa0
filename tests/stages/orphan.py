"""Runs a command with no ancestor but init, and passes its exit status on."""

import os
import sys

reader, writer = os.pipe()
if (middle := os.fork()) == 0:
    middle = os.getpid()
    if os.fork() == 0:
        os.setsid()
        while os.getppid() == middle:
            os.sched_yield()
        os.write(writer, bytes([os.spawnvp(os.P_WAIT, sys.argv[1], sys.argv[1:]) % 256]))
    os._exit(0)
os.close(writer)
os.waitpid(middle, 0)
sys.exit(os.read(reader, 1)[0])
