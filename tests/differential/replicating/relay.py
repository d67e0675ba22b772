"""Stands between a replica and its primary, so that a test can stall or break their link."""

import math
import socket
import threading
from contextlib import suppress

from harness.connection import HOST


class Relay:
    def __init__(self, primary_port: int) -> None:
        self._primary_port = primary_port
        self._listener = socket.create_server((HOST, 0))
        self.port: int = self._listener.getsockname()[1]
        self._changed = threading.Condition()
        self._sockets: set[socket.socket] = set()
        # How many more of the primary's bytes may pass, and whether the link then breaks.
        self._allowance = math.inf
        self._breaks = False
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def stall(self, after_bytes: int = 0) -> None:
        """Holds back what the primary sends, on later links too."""
        self._allow(after_bytes, breaks=False)

    def stalled(self) -> bool:
        return self._allowance == 0

    def resume(self) -> None:
        self._allow(math.inf, breaks=False)

    def cut_after(self, passed_bytes: int) -> None:
        self._allow(passed_bytes, breaks=True)

    def cut(self) -> None:
        with self._changed:
            self._end(*self._sockets)

    def _allow(self, allowance: float, breaks: bool) -> None:
        with self._changed:
            self._allowance, self._breaks = allowance, breaks
            self._changed.notify_all()

    def _end(self, *ends: socket.socket) -> None:
        with self._changed:
            for end in ends:
                self._sockets.discard(end)
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)
            self._changed.notify_all()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                replica, _ = self._listener.accept()
                threading.Thread(target=self._join, args=[replica], daemon=True).start()

    def _join(self, replica: socket.socket) -> None:
        address = (HOST, self._primary_port)
        with suppress(OSError), replica, socket.create_connection(address) as primary:
            with self._changed:
                self._sockets |= {replica, primary}
            for end in replica, primary:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            upward = threading.Thread(target=self._pass_up, args=[replica, primary], daemon=True)
            upward.start()
            self._pass_down(primary, replica)
            upward.join()

    def _pass_up(self, replica: socket.socket, primary: socket.socket) -> None:
        with suppress(OSError):
            while data := replica.recv(4096):
                primary.sendall(data)
        self._end(replica, primary)

    def _pass_down(self, primary: socket.socket, replica: socket.socket) -> None:
        data = b""
        with suppress(OSError):
            while data := data or primary.recv(256 * 1024):
                with self._changed:
                    self._changed.wait_for(
                        lambda: self._allowance or self._breaks or primary not in self._sockets)
                    if primary not in self._sockets:
                        break
                    if not self._allowance:
                        self.resume()
                        break
                    size = int(min(len(data), self._allowance))
                    self._allowance -= size
                replica.sendall(data[:size])
                data = data[size:]
        self._end(replica, primary)
