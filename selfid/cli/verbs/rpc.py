"""`selfid rpc`."""

import sys

from selfid.cli.declarations import Command
from selfid.cli.output import Output
from selfid.remote.protocol import MAX_REQUEST_BYTES
from selfid.remote.serve import reply_to


def run(output: Output) -> int:
    sys.stdout.buffer.write(reply_to(sys.stdin.buffer.read(MAX_REQUEST_BYTES)))
    return 0


COMMAND = Command(
    "rpc",
    run,
    "What another host's selfid runs over ssh.",
    group=None,
    example="selfid rpc <request.json",
)
