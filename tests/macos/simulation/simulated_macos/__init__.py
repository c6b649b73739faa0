"""What macOS and its sandbox tell a process, as docs/macos.md lists it.

On a real Mac only what a test machine may lack is added: hidden environments, and the sandbox.
"""

import errno
import os
import sys

ON_LINUX = sys.platform == "linux"


def error(number, *path):
    return OSError(number, os.strerror(number), *path)


def start():
    """Change this process, and return the changes that wait for a module's import."""
    from simulated_macos import processes, seatbelt, sockets

    changes = {"psutil": processes.change, "socket": sockets.change}
    sys.addaudithook(_count_ps)
    if ON_LINUX:
        _remove_proc_and_ss()
        changes["ctypes"] = _add_gethostuuid
        changes["sysconfig"] = lambda sysconfig: sysconfig.get_config_vars()  # from a file named after the system
    return changes | (seatbelt.confine() if seatbelt.IS_ON else {})


def _add_gethostuuid(ctypes):
    def gethostuuid(_library, uuid, _time_limit):
        uuid.raw = b"a simulated Mac."
        return 0

    ctypes.CDLL.gethostuuid = gethostuuid


def _count_ps(event, arguments):
    if event == "subprocess.Popen" and arguments[0] == "/bin/ps" and (log := os.environ.get("SIMULATED_PS_LOG")):
        with open(log, "a") as file:
            print(os.getpid(), *sys.argv[1:2], file=file)


def _refuse_proc(path):
    if isinstance(path, str) and (path + "/").startswith("/proc/"):
        frame = sys._getframe()
        while frame := frame.f_back:
            caller = frame.f_globals.get("__name__", "")
            if caller.startswith(("psutil", "simulated_macos.processes")):  # on Linux they have no other source
                return
            if caller.startswith("selfid"):
                raise error(errno.ENOENT, path)


def _remove_proc_and_ss():
    def audit(event, arguments):
        if event in ("open", "os.listdir", "os.scandir"):
            _refuse_proc(arguments[0])
        elif event == "subprocess.Popen" and arguments[0] == "ss":
            raise error(errno.ENOENT, "ss")

    def without_proc(function):
        return lambda path, *rest, **options: _refuse_proc(path) or function(path, *rest, **options)

    sys.addaudithook(audit)
    os.stat, os.lstat, os.readlink = map(without_proc, (os.stat, os.lstat, os.readlink))
