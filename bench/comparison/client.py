"""A blocking RESP client for the few requests that are not load."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from . import BenchmarkError

HOST = "127.0.0.1"
PATIENCE_SECONDS = 600


class ErrorReply(BenchmarkError):
    pass


@dataclass(frozen=True)
class Connection:
    link: socket.socket
    replies: BinaryIO

    def call(self, *words: str) -> list[str]:
        self.send(*words)
        return self.receive()

    def send(self, *words: str) -> None:
        request = f"*{len(words)}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in words)
        self.link.sendall(request.encode("ascii"))

    def receive(self) -> list[str]:
        """The texts in one reply, at any depth. A null has none."""
        line = self.replies.readline().decode(errors="replace").rstrip()
        if not line:
            raise ConnectionError("the server hung up")
        marker, text = line[0], line[1:]
        if marker == "-":
            raise ErrorReply(text)
        if marker == "*":
            return [part for _ in range(int(text)) for part in self.receive()]
        if marker != "$":
            return [text]
        if text == "-1":
            return []
        return [self.replies.read(int(text) + 2)[:-2].decode(errors="replace")]


@contextmanager
def connect(port: int) -> Iterator[Connection]:
    with (socket.create_connection((HOST, port), timeout=PATIENCE_SECONDS) as link,
          link.makefile("rb") as replies):
        yield Connection(link, replies)


def call(port: int, *words: str) -> str | None:
    """Returns the first text in the reply, if it has any."""
    with connect(port) as connection:
        return next(iter(connection.call(*words)), None)


def expect(port: int, reply: int, *words: str) -> None:
    if (got := call(port, *words)) != str(reply):
        raise BenchmarkError(f"{' '.join(words)} gave {got}, not {reply}")


def info(port: int, *sections: str) -> dict[str, str]:
    lines = (call(port, "INFO", *sections) or "").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])
