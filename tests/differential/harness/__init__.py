"""What the differential tests share: servers, random commands, and the comparison of replies."""


class Failure(Exception):
    """Spillway differs from Redis, or a server failed. The text is the whole report."""
