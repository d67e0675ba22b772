"""A RESP2 or RESP3 client that can pipeline."""

import socket
import threading
from collections.abc import Iterable
from contextlib import suppress

from .replies import Aggregate, Command, Reply, Scalar

HOST = "127.0.0.1"
TIMEOUT_SECONDS = 60
SOCKET_BUFFER_BYTES = 16 * 1024

Word = bytes | str | int


def to_command(words: Iterable[Word]) -> Command:
    return [word if isinstance(word, bytes) else str(word).encode() for word in words]


def encode(command: Command) -> bytes:
    words = [b"$%d\r\n%b\r\n" % (len(word), word) for word in command]
    return b"*%d\r\n%b" % (len(words), b"".join(words))


class Connection:
    """Raises OSError when the server hangs up, stalls or breaks the protocol."""

    def __init__(self, port: int, protocol: int = 2) -> None:
        self._socket = socket.create_connection((HOST, port), TIMEOUT_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self._socket.makefile("rb", 64 * 1024)
        self._pushes: list[Reply] = []
        if protocol != 2:
            self.call("HELLO", protocol)

    def close(self) -> None:
        self._input.close()
        self._socket.close()

    def call(self, *words: Word) -> Reply:
        self._socket.sendall(encode(to_command(words)))
        return self.read()

    def call_for_pushes(self, *words: Word) -> list[Reply]:
        """For a command that RESP3 answers with pushes alone. A PING shows where they end."""
        pushes = self._pushes = []
        self._socket.sendall(encode(to_command(words)) + encode([b"PING"]))
        self.read()
        return pushes

    def send(self, requests: bytes) -> None:
        """Does not wait, since a server may stop reading until its replies are read."""
        if len(requests) <= SOCKET_BUFFER_BYTES:
            self._send(requests)
        else:
            threading.Thread(target=self._send, args=[requests], daemon=True).start()

    def _send(self, requests: bytes) -> None:
        with suppress(OSError):  # The read that follows reports it.
            self._socket.sendall(requests)

    def read(self, later_pushes: list[Reply] | None = None) -> Reply:
        """The next reply. The next call adds the pushes that follow it to `later_pushes`."""
        while isinstance(reply := self._read_value(), Aggregate) and reply.marker == b">":
            self._pushes.append(reply.items)
        self._pushes = [] if later_pushes is None else later_pushes
        return reply

    def _read_value(self) -> Reply:
        line = self._input.readline()
        marker, rest = line[:1], line[1:-2]
        if not line.endswith(b"\r\n"):
            raise ConnectionError(f"the reply ends after {line!r:.200}")
        if marker in b"+-,_#(" or (rest == b"-1" and marker in b"$*"):
            return Scalar(marker, rest)
        if marker not in b"$=:*%~>" or not rest.removeprefix(b"-").isdigit():
            raise ConnectionError(f"{line!r:.200} is not RESP")
        size = int(rest)
        if marker == b":":
            return size
        if marker in b"$=":
            body = self._input.read(size)
            if self._input.read(2) != b"\r\n":
                raise ConnectionError(f"no line end after the {size} bytes {body!r:.200}")
            return body if marker == b"$" else Scalar(marker, body)
        parts = [self._read_value() for _ in range(size * 2 if marker == b"%" else size)]
        return parts if marker == b"*" else Aggregate(marker, parts)
