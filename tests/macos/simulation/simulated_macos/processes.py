"""psutil, as it answers on macOS about other processes."""

import errno
import functools
import os

from simulated_macos import ON_LINUX, error, seatbelt

SHIPPED_BY_APPLE = {"sh", "dash", "bash", "zsh", "sleep", "cat", "script", "make", "vim", "vim.basic"}
# Scripts that stand in for native programs, and those programs' names.
NATIVE = {"claude": "2.1.358", "codex": "codex", "herdr": "herdr"}
NAME_BYTES = 16
# Which of these calls raise SystemError, as psutil's now and then do.
FAILING = os.environ.get("SIMULATED_SYSTEM_ERROR", "").split()


def change(psutil):
    # The platform's own class, so that psutil's logic above it still runs.
    native = psutil._psplatform.Process

    def replace(name, function):
        original = getattr(native, name)
        setattr(native, name, functools.wraps(original)(lambda self, *rest: function(self, original, *rest)))

    def guarded(process, read, *arguments):
        if process.pid != os.getpid():
            if seatbelt.IS_ON or process.pid == 1 or process.name() == "login":
                raise psutil.AccessDenied(process.pid)
            if read.__name__ in FAILING:
                raise SystemError("<built-in function> returned a result with an exception set")
        return read(process, *arguments)

    def environ(process, read):
        return {} if process.name() in SHIPPED_BY_APPLE and process.pid != os.getpid() else read(process)

    replace("environ", environ)
    if ON_LINUX:
        psutil.LINUX, psutil.MACOS = False, True
        psutil.net_connections = _raising(psutil.AccessDenied())
        replace("name", _name)
        replace("net_connections", _with_peers)
    for name in ("environ", "cmdline", "cwd", "net_connections", "open_files"):
        replace(name, guarded)
    if seatbelt.HIDES_THE_PROCESS_LIST:
        psutil.pids = _raising(error(errno.EPERM))


def _raising(failure):
    def fail(*_, **__):
        raise failure

    return fail


def _name(process, read):
    """The file that was executed. A process cannot rename itself."""
    linux_name = read(process)
    if process.pid == 1:
        return "launchd"
    try:
        name = os.path.basename(os.readlink(f"/proc/{process.pid}/exe"))
    except OSError:
        return linux_name
    if name.startswith("python"):
        return NATIVE.get(linux_name, "Python")
    return {"dash": "sh", "vim.basic": "vim"}.get(name, name)[:NAME_BYTES]


def _with_peers(process, read, kind="inet"):
    """A Unix socket also gives its peer's path, and a path may hold spaces."""
    found = read(process, kind)
    if not any(isinstance(each.laddr, str) for each in found):
        return found
    paths, peers = _unix_sockets()

    def described(each):
        try:
            inode = int(os.readlink(f"/proc/{process.pid}/fd/{each.fd}").strip("socket:[]"))
        except (OSError, ValueError):  # it has been closed
            return each
        return each._replace(laddr=paths.get(inode, ""), raddr=paths.get(peers.get(inode), ""))

    return [described(each) if isinstance(each.laddr, str) else each for each in found]


def _unix_sockets():
    """Each Unix socket's path and peer, by inode, from Linux's sock_diag(7)."""
    import socket
    import struct

    sock_diag, by_family, dump, done, name_and_peer = 4, 20, 0x301, 3, 5
    paths, peers = {}, {}
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, sock_diag) as kernel:
        kernel.send(struct.pack("=IHH8xB3xiII8x", 40, by_family, dump, socket.AF_UNIX, -1, 0, name_and_peer))
        replies = kernel.makefile("rb", 1 << 16)
        while (header := struct.unpack("=IH10x", replies.read(16)))[1] != done:
            reply = replies.read(header[0] - 16)
            (inode,), attributes = struct.unpack_from("=I", reply, 4), reply[16:]
            while attributes:
                size, kind = struct.unpack_from("=HH", attributes)
                if kind == 0:
                    paths[inode] = os.fsdecode(attributes[4:size].rstrip(b"\0")).replace("\0", "@")
                elif kind == 2:
                    (peers[inode],) = struct.unpack_from("=I", attributes, 4)
                attributes = attributes[(size + 3) & ~3 :]
    return paths, peers
