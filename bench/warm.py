"""Times the library in a process that has already imported everything."""

import json
import subprocess
import timeit

import libtmux

import selfid

CALLS = {
    "peer": libtmux.Pane.from_env,
    "list-panes": lambda: subprocess.run(["tmux", "list-panes", "-a"], capture_output=True, check=True),
    "selfid.whoami()": selfid.whoami,
}

assert selfid.whoami().status == "found"
rounds = [{name: timeit.timeit(call, number=1) * 1000 for name, call in CALLS.items()} for _ in range(101)]
print(json.dumps({name: [[each[name], 0] for each in rounds] for name in CALLS}))
