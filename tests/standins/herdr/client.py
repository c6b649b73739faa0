"""Finding a server's socket, and one request over it."""

import json
import os
import socket


def config_folder():
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "herdr")


def session_folder():
    name = os.environ.get("HERDR_SESSION", "default")
    return config_folder() if name == "default" else os.path.join(config_folder(), "sessions", name)


def socket_path():
    return os.environ.get("HERDR_SOCKET_PATH") or os.path.join(session_folder(), "herdr.sock")


def call(method, params, request_id="cli:request"):
    line = json.dumps({"id": request_id, "method": method, "params": params}) + "\n"
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
        connection.connect(socket_path())
        connection.sendall(line.encode())
        return json.loads(replies.readline())


def server_is_running():
    with socket.socket(socket.AF_UNIX) as connection:
        return connection.connect_ex(socket_path()) == 0
