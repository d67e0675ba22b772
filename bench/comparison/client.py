"""A blocking RESP client for the few requests that are not load."""

import socket

from . import BenchmarkError

HOST = "127.0.0.1"


class ErrorReply(BenchmarkError):
    pass


def call(port: int, *words: str) -> str | None:
    """Returns the text of a reply that is not an aggregate, or None for a null."""
    request = f"*{len(words)}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in words)
    with socket.create_connection((HOST, port), timeout=300) as link, link.makefile("rb") as reply:
        link.sendall(request.encode("ascii"))
        line = reply.readline().decode(errors="replace").rstrip()
        if not line:
            raise ConnectionError(f"the server hung up on {words[0]}")
        marker, text = line[0], line[1:]
        if marker == "-":
            raise ErrorReply(text)
        if marker != "$":
            return text
        return None if text == "-1" else reply.read(int(text)).decode(errors="replace")


def info(port: int) -> dict[str, str]:
    lines = (call(port, "INFO") or "").splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])
