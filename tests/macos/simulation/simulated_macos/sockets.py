"""Unix sockets, as they behave on macOS."""

import errno
import os
import select
import stat
import time

from simulated_macos import ON_LINUX, error, seatbelt

PATH_BYTES = 104
LOCAL_PEERPID = (0, 2)


def change(socket):
    native_bind, native_connect, native_getsockopt = socket.socket.bind, socket.socket.connect, socket.socket.getsockopt

    def check_length(self, address):
        if self.family == socket.AF_UNIX and len(os.fsencode(address)) >= PATH_BYTES:
            raise OSError("AF_UNIX path too long")

    def bind(self, address):
        check_length(self, address)
        if seatbelt.REFUSES_SOCKETS:
            raise error(errno.EPERM)
        native_bind(self, address)

    def connect(self, address):
        check_length(self, address)
        if seatbelt.REFUSES_SOCKETS:
            raise error(errno.EPERM)
        try:
            native_connect(self, address)
        except ConnectionRefusedError:
            if self.family == socket.AF_UNIX and os.path.exists(address) and not _is_socket(address):
                raise error(errno.ENOTSOCK) from None
            raise
        except BlockingIOError:  # the backlog is full
            raise error(errno.ECONNREFUSED) from None

    def getsockopt(self, *option):
        if option[:2] == (socket.SOL_SOCKET, socket.SO_PEERCRED):
            raise error(errno.ENOPROTOOPT)
        if option[:2] != LOCAL_PEERPID:
            return native_getsockopt(self, *option)
        time.sleep(0.02)  # so that a peer that is about to close has done so
        closed = select.poll()
        closed.register(self, select.POLLRDHUP)
        if closed.poll(0):
            raise error(errno.ENOTCONN)
        return native_getsockopt(self, socket.SOL_SOCKET, socket.SO_PEERCRED)

    socket.socket.bind, socket.socket.connect = bind, connect
    if ON_LINUX:
        socket.socket.getsockopt = getsockopt


def _is_socket(path):
    return stat.S_ISSOCK(os.stat(path).st_mode)
