"""A long-lived user of the library. Each line from its socket is a call, and each line back is the result."""

import json
import socket
import sys
import traceback

import selfid
from selfid.serialize import plain


def result_of(name, *arguments):
    try:
        return {"value": plain(getattr(selfid, name)(*arguments))}
    except selfid.SelfidError as error:
        return {"reason": error.reason, "message": str(error)}
    except Exception:
        return {"reason": "traceback", "message": traceback.format_exc()}


with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(sys.argv[1])
    for line in connection.makefile():
        connection.sendall(json.dumps(result_of(*json.loads(line))).encode() + b"\n")
