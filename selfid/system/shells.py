"""Tells which shell runs this command. SHELL names only the login shell."""

from selfid.observed import HIDDEN, SHELLS
from selfid.system.processes import ProcessTable
from selfid.system.programs import program_name


def nearest_shell() -> str | None:
    processes = ProcessTable()
    ancestors = processes.ancestors(processes.this) if processes.this else ()
    names = (program_name(each.name if each.argv is HIDDEN else each.argv[0]) for each in ancestors)
    return next((name for name in names if name in SHELLS), None)
