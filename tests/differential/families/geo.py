"""Places in sorted sets."""

from harness.draw import Draw
from harness.family import Family
from harness.pair import Pair
from harness.pools import EDGE_FLOATS
from harness.replies import Command, is_error, items, text
from harness.rules import mentions

family = Family("zset", needs=["zset"])

# A town, the middle of the map, the date line, and where cells narrow towards each pole.
HUBS = [(13.4, 38.1)] * 4 + [(0, 0), (180, 10), (-70, 67), (100, -82)]
EDGE_LONGITUDES = b"180 -180 0 -0 90 179.9999999 180.0000001".split()
EDGE_LATITUDES = b"85.05112878 -85.05112878 0 66 80 85.05112879 90".split()
METERS_PER_UNIT = {b"m": 1, b"km": 1000, b"ft": 0.3048, b"MI": 1609.34}


def point(draw: Draw) -> list[bytes]:
    if not draw.resizing and draw.chance(0.06):
        odd = EDGE_FLOATS if draw.chance(0.3) else []
        return [draw.pick(EDGE_LONGITUDES + odd), draw.pick(EDGE_LATITUDES + odd)]
    longitude, latitude = draw.random.choice(HUBS)
    spread = 10 ** draw.random.uniform(-4, 2.5)
    longitude += draw.random.uniform(-spread, spread)
    latitude += draw.random.uniform(-spread, spread)
    return [b"%.9f" % ((longitude + 180) % 360 - 180), b"%.9f" % ((latitude + 85) % 170 - 85)]


def lengths(draw: Draw, count: int) -> list[bytes]:
    """With their unit."""
    unit = draw.pick(list(METERS_PER_UNIT))
    scale = 10 ** draw.random.uniform(0, 7.7) / METERS_PER_UNIT[unit]
    return [*(draw.pick(EDGE_FLOATS + [b"0", b"-1"] * 5) if draw.chance(0.04)
              else b"%.6g" % (scale * draw.random.uniform(0.2, 1)) for _ in range(count)),
            b"yd" if draw.chance(0.01) else unit]


def _as_listing(command: Command) -> Command:
    """The same search, but it stores nothing."""
    if command[0].upper() == b"GEOSEARCHSTORE":
        return [b"GEOSEARCH", *(word for word in command[2:] if word.upper() != b"STOREDIST")]
    words = iter(command)
    kept = []
    for word in words:
        if word.upper() in (b"STORE", b"STOREDIST"):
            next(words, None)
        else:
            kept.append(word)
    return kept


def count_unless_tied(pair: Pair, command: Command) -> None:
    """Under COUNT, Redis leaves equal distances in no set order. Such a search loses its limit."""
    no_limit = [b"COUNT", b"1000000"]
    listing = [*_as_listing(command), b"WITHDIST"]
    kept, found = pair.redis.call(*listing), pair.redis.call(*listing, *no_limit)
    tied = False
    if not is_error(kept) and not is_error(found):
        distances = [text(items(match)[1]) for match in items(found)[:len(items(kept)) + 1]]
        tied = len(set(distances)) < len(distances)
    pair.call(*command, *(no_limit if tied else []))


family.define(
    point=point,
    radius=lambda draw: lengths(draw, 1),
    box=lambda draw: lengths(draw, 2),
    place="point member",
    limit="COUNT (12@ 1..12 | count) [ANY]",
    order="ASC | DESC",
    details="{WITHDIST | WITHHASH | WITHCOORD | order | limit}",
    center="FROMMEMBER member | 2@ FROMLONLAT point",
    shape="BYRADIUS radius | BYBOX box",
    target="'result:0'",
    store="(STORE | STOREDIST) target",
)
family.forms("""
    30 GEOADD key place+
    10 GEOADD key {NX | XX | CH} place+
    6 (GEOPOS | GEOHASH) key member+
    1 (GEOPOS | GEOHASH) key
    8 GEODIST key member member [M | 'km' | FT | MI | 'yd']
    1 ZADD key (float | integer) 'odd'; GEOPOS same_key 'odd'; GEOHASH same_key 'odd'
""")
family.forms("""
    20 GEOSEARCH key center shape details
    4 GEOSEARCH key {center | center | shape | shape | ANY | STOREDIST | store | WITHDIST}
    6 (GEORADIUS | GEORADIUS_RO) key point radius details [9@ | store]
    6 (GEORADIUSBYMEMBER | GEORADIUSBYMEMBER_RO) key member radius details [9@ | store]
    3 GEORADIUS key point radius {order | limit | store} store; ZRANGE target 0 -1 WITHSCORES
    2 GEORADIUSBYMEMBER key member radius [limit] store; ZRANGE target 0 -1 WITHSCORES
    4 GEOSEARCHSTORE target key shape center {order | limit | STOREDIST}; OBJECT ENCODING target
    2 GEOSEARCHSTORE target key center shape details; ZRANGE target 0 -1 WITHSCORES
""", whole=True)
family.forms("GEOSEARCHSTORE key key center shape [limit]", destroys=True)
family.growth("GEOADD key place*")
family.shrinkage("ZREM key member*")

family.procedure("GEOSEARCH GEOSEARCHSTORE GEORADIUS GEORADIUS_RO GEORADIUSBYMEMBER "
                 "GEORADIUSBYMEMBER_RO", count_unless_tied, when=mentions(b"COUNT"))
