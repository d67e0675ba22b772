"""The data and the workloads of each family of commands.

Commands are spillway-bench's templates, in which $key is one of the data set's keys and $size is
how many elements each has.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from string import Template

from .load import DataSet, Load

ELEMENTS = 1_000_000
SMALL_KEY_ELEMENTS = 10
PIPELINE = 32
READ_SECONDS = 0.9
WRITE_SECONDS = 2


@dataclass(frozen=True)
class Layout:
    """Keys named PREFIX:0000000000 and so on, with the same number of elements each."""

    prefix: str
    keys: int
    size: int

    def spell(self, command: str) -> str:
        return Template(command).substitute(key=f"{self.prefix}:{{id}}", size=self.size)

    def data(self) -> DataSet:
        return DataSet(self.keys, value_bytes=1, fields=self.size)


Steps = list[tuple[DataSet, Load]]


@dataclass(frozen=True)
class Family:
    name: str
    fill: Callable[[Layout], Steps]
    # Reads come first, so that they see the data as it was filled.
    loads: Mapping[str, Load]
    small_only: Mapping[str, Load] = field(default_factory=dict)
    huge_only: Mapping[str, Load] = field(default_factory=dict)
    # The shapes whose memory is compared.
    weighed: tuple[str, ...] = ("small", "huge")
    element: str = "element"
    elements: int = ELEMENTS
    small_key_elements: int = SMALL_KEY_ELEMENTS


def _pass(command: str, requests: int) -> Load:
    # One connection keeps the order.
    return Load((command,), 500, "sequential", requests=requests, connections=1, writes=True)


def _adding(command: str, element: str) -> Callable[[Layout], Steps]:
    """Fills with ten elements a command. In `element`, # is its number."""
    def fill(layout: Layout) -> Steps:
        if layout.keys > 1:
            key = f"{layout.prefix}:{{id}}"
            numbers = [f"{number:010}" for number in range(layout.size)]
        else:
            key, numbers = f"{layout.prefix}:{0:010}", ["{id}"] * SMALL_KEY_ELEMENTS
        words = [command, key, *(element.replace("#", number) for number in numbers)]
        elements = layout.keys * layout.size
        return [(DataSet(elements, 1), _pass(" ".join(words), elements // len(numbers)))]
    return fill


def _fill_streams(layout: Layout) -> Steps:
    add = _pass(layout.spell("XADD $key 1{field}-0 f v:{number}"), layout.keys * layout.size)
    group = _pass(layout.spell("XGROUP CREATE $key group $$"), layout.keys)
    return [(layout.data(), add), (layout.data(), group)]


def _fill_bitmaps(layout: Layout) -> Steps:
    piece_bits = min(layout.size, 8000)
    append = _pass(layout.spell("APPEND $key {value}"), layout.keys * layout.size // piece_bits)
    return [(DataSet(layout.keys, value_bytes=piece_bits // 8), append)]


def _read(*commands: str) -> Load:
    return Load(commands, PIPELINE, seconds=READ_SECONDS, in_order=True)


def _write(*commands: str, may_miss: bool = False) -> Load:
    return Load(commands, PIPELINE, seconds=WRITE_SECONDS, in_order=True, writes=True,
                may_miss=may_miss)


_HGET = "HGET $key f:{field} -> string"
_HSET = "HSET $key f:{field} v:{number}"
_fill_hashes = _adding("HSET", "f:# v:{number}")
_PLACE = "13.{number} 52.{number}"

FAMILIES = [
    Family("hash", _fill_hashes,
           {"hget": _read(_HGET), "hset": _write(f"{_HSET} -> integer")},
           small_only={"hgetall": _read("HGETALL $key -> array")}),
    Family("list", _adding("RPUSH", "e:#"), {
        "lindex": _read("LINDEX $key {index} -> string"),
        "lrange": _read("LRANGE $key 0 9 -> array"),
        "rpush-lpop": _write("RPUSH $key e:{number} -> integer", "LPOP $key -> string",
                             may_miss=True),
    }),
    Family("set", _adding("SADD", "m:#"), {
        "sismember": _read("SISMEMBER $key m:{field} -> integer"),
        "sadd-srem": _write("SADD $key m:{field} -> integer", "SREM $key m:{field} -> integer"),
    }, small_only={"smembers": _read("SMEMBERS $key -> array")}),
    Family("zset", _adding("ZADD", "{number} m:#"), {
        "zscore": _read("ZSCORE $key m:{field} -> string"),
        "zrank": _read("ZRANK $key m:{field} -> integer"),
        "zrange": _read("ZRANGE $key {number} +inf BYSCORE LIMIT 0 10 -> array"),
        "zadd": _write("ZADD $key {number} m:{field} -> integer"),
    }),
    Family("stream", _fill_streams, {
        "xrange": _read("XRANGE $key 1{field} + COUNT 10 -> array"),
        # A client cannot foresee what XREADGROUP delivers, so XCLAIM makes the entries pending.
        "xclaim-xack": _write("XCLAIM $key group reader 0 1{field}-0 FORCE JUSTID -> array",
                              "XACK $key group 1{field}-0 -> integer"),
        "xadd-xreadgroup": _write("XADD $key MAXLEN ~ $size * f v:{number} -> string",
                                  "XREADGROUP GROUP group reader COUNT 1 STREAMS $key > -> array",
                                  may_miss=True),
    }),
    Family("bitmap", _fill_bitmaps, {
        "getbit": _read("GETBIT $key {index} -> integer"),
        "setbit": _write("SETBIT $key {index} 1 -> integer", "SETBIT $key {index} 0 -> integer"),
    }, small_only={"bitcount": _read("BITCOUNT $key -> integer")},
        element="bit", elements=200 * ELEMENTS, small_key_elements=1000),
    # A huge one takes 12 KiB, which is too little to weigh.
    Family("hyperloglog", _adding("PFADD", "m:#"), {
        "pfcount": _read("PFCOUNT $key -> integer"),
        "pfadd": _write("PFADD $key m:{number} -> integer"),
    }, weighed=("small",)),
    # Each search finds about half a dozen places.
    Family("geo", _adding("GEOADD", f"{_PLACE} m:#"), {
        "geodist": _read("GEODIST $key m:{field} m:{field} -> string"),
        "geoadd": _write(f"GEOADD $key {_PLACE} m:{{field}} -> integer"),
    }, small_only={"geosearch": _read(f"GEOSEARCH $key FROMLONLAT {_PLACE} BYRADIUS 40 km ASC")},
        huge_only={"geosearch": _read(f"GEOSEARCH $key FROMLONLAT {_PLACE} BYRADIUS 100 m ASC")}),
    Family("multi", _fill_hashes, {
        "hget": _read("MULTI -> ok", _HGET, _HGET, "EXEC -> array"),
        "hset": _write("MULTI -> ok", _HSET, _HSET, "EXEC -> array"),
    }, weighed=()),
]
