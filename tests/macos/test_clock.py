"""A process keeps its identity when the clock is set, though psutil then shifts its start time."""

import pytest

# As psutil does on macOS: a step of either sign moves every start time forward by its size.
STEPPING = """\
import os, sys
import selfid, psutil
from selfid.system.processes import ProcessTable

before = ProcessTable().get(os.getppid()).id
step, booted, created = float(sys.argv[1]), psutil.boot_time(), psutil.Process.create_time
psutil.boot_time = lambda: booted + step
psutil.Process.create_time = lambda process: created(process) + (abs(step) if abs(step) >= 1 else 0)
print(ProcessTable().has_ended(before))
"""


@pytest.mark.parametrize("step", [-3600, 0.5, 2])
def test_a_live_process_has_not_ended_after_a_step_of_the_clock(home, step):
    assert home.run("python", "-c", STEPPING, step) == (0, "False", "")
