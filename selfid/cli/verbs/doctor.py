"""`selfid doctor`."""

from selfid.cli import tables
from selfid.cli.declarations import OPERATORS, REPORTS, Command, Flag
from selfid.cli.output import Output
from selfid.errors import NEEDS_REPAIR


def run(output: Output, self_test: bool) -> int:
    if self_test:
        from selfid.commands.self_test import self_test as diagnose
    else:
        from selfid.commands.doctor import doctor as diagnose

    diagnosis = diagnose()
    tables.show(tables.doctor(diagnosis)) if output.is_text else output.data(diagnosis)
    return NEEDS_REPAIR if any(check.level == "problem" for check in diagnosis.checks) else 0


COMMAND = Command(
    "doctor",
    run,
    "Check the set-up, and name the cure of each problem.",
    group=OPERATORS,
    example="selfid doctor",
    parameters=(Flag("--self-test", "Try what selfid assumes of this system instead."), *REPORTS),
)
