"""Compares everything that two servers hold."""

import shutil
from collections.abc import Sequence
from contextlib import closing

from . import Failure
from .family import Family
from .pair import Comparison, Pair
from .replies import items, text
from .server import Server

DATABASES = 16


def compare_contents(subject: Server, reference: Server, comparison: Comparison,
                     families: Sequence[Family], encodings: bool) -> None:
    """Has connections of its own, and adds nothing to the history of commands."""
    with closing(Pair(subject, reference, comparison, recorded=False)) as pair:
        for database in range(DATABASES):
            try:
                pair.send("SELECT", database)
                for key in sorted(map(text, items(pair.call("KEYS", "*")))):
                    _compare_key(pair, key, families, encodings)
                pair.flush()
            except Failure as failure:
                raise Failure(f"The contents of database {database} differ.\n{failure}") from None


def _compare_key(pair: Pair, key: bytes, families: Sequence[Family], encodings: bool) -> None:
    key_type = text(pair.call("TYPE", key)).decode()
    dumps = [family.dump for family in families if family.dump and family.key_type == key_type]
    if not dumps:
        raise Failure(f"No family has a dump for the type {key_type}, which {key!r} has.")
    for dump in dumps:
        dump(pair, key)
    pair.send("PEXPIRETIME", key)
    if encodings:
        pair.send("OBJECT", "ENCODING", key)


def hand_over(subject: Server, heir: Server, rewrite: bool) -> None:
    """Stops `subject`, and starts `heir` on a copy of its log."""
    if rewrite:
        subject.rewrite_log()
    subject.stop()
    shutil.copytree(subject.directory / "appendonlydir", heir.directory / "appendonlydir")
    heir.start()
