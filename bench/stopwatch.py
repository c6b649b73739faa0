"""Times commands from where it is started: in turn and in a shuffled order, so that drift hits all alike.

Its argument is a JSON file of {name: {"argv": [...], "env": {...}, "stdin": path, "before": line}}, where
`before` is a shell line that is run first and not timed. It prints each run.
"""

import json
import os
import random
import sys
import time

ROUNDS, WARM_UP = int(os.environ.get("BENCH_ROUNDS", 41)), 2


def run_once(name, argv, env=None, stdin=os.devnull, before=None, target=None):
    if before:
        os.system(f"({before}) >/dev/null 2>&1")
    files = [(os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0), (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(argv[0], argv, os.environ | (env or {}), file_actions=files), 0)
    if status:
        sys.exit(f"{name} failed")
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(path):
    with open(path) as file:
        commands = json.load(file)
    runs = {name: [] for name in commands}
    for _ in range(WARM_UP + ROUNDS):
        for name in random.sample(list(commands), len(commands)):
            runs[name].append(run_once(name, **commands[name]))
    print(json.dumps({name: each[WARM_UP:] for name, each in runs.items()}))


main(sys.argv[1])
